// A scenario makes calls fail, and prints what each call answers. Each failure is either provoked
// for real or injected, and the transcript must be the same.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <curand.h>
#include <cusparse.h>
#include <nccl.h>

#include <cstdio>
#include <thread>

extern bool is_injecting;

// Arms `spec` when failures are injected. The run fails unless it then fires.
void inject(const char *spec);

bool add_scenario(const char *name, void (*run)()) noexcept;

__global__ void noop();

static void *const UNTOUCHED = (void *)0x1234;

#define SCENARIO(name)                                                                             \
    static void name();                                                                            \
    [[maybe_unused]] static const bool is_added_##name = add_scenario(#name, name);                \
    static void name()

// The recordings are of CUDA 13. CUDA 12 has a status of its own for a block that is too large.
inline int as_recorded(int status)
{
    return CUDART_VERSION < 13000 && status == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue
                                                                             : status;
}

#define SHOW_AS(label, call) printf("  %-66s -> %d\n", label, as_recorded((int)(call)))
#define SHOW(call) SHOW_AS(#call, call)
#define FAIL(spec, call) (inject(spec), SHOW_AS(#call, call))
#define SHOW_OUT(out)                                                                              \
    printf("  %-66s -> %s\n", "out " #out,                                                         \
           (void *)(out) == UNTOUCHED ? "untouched"                                                \
           : (out)                    ? "set"                                                      \
                                      : "NULL")
