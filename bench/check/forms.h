/* The ways to check a call that compare.py measures beside the library's. */
#pragma once

#include <gpufault/check.h>

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

/* Defined in another file, so that the compiler cannot know the status. */
cudaError_t succeed(int number);

#define UNCHECKED(call) call

#define PLAIN_IF(call)                                                                             \
    if ((call) != cudaSuccess)                                                                     \
    abort()

#define PRINTF_EXIT(call)                                                                          \
    do {                                                                                           \
        cudaError_t status = (call);                                                               \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "%s:%d: %s: %s failed: %s (%d)\n", __FILE__, __LINE__, __func__,       \
                    #call, cudaGetErrorString(status), status);                                    \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)
