/* What the programs of these tests share: a kernel, and two ways to deal with a failure. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

constexpr int COUNT = 256;
constexpr int BYTES = COUNT * sizeof(float);

/* Launches a kernel with <<<>>>, which leaves a failure in the last-error slot alone. */
void launch_fill(void *values, cudaStream_t stream);

static inline bool failed(cudaError_t status)
{
    if (status != cudaSuccess)
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}

static inline void must(cudaError_t status)
{
    if (failed(status))
        exit(EXIT_FAILURE);
}

#ifdef __cplusplus
}

#include <stdexcept>

inline void throw_on(cudaError_t status)
{
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}
#endif
