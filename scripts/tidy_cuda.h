// What nvcc gives every CUDA file, declared just well enough for clang-tidy to read one.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))

#include <stdlib.h>

#include <__clang_cuda_builtin_vars.h>
#include <cuda_runtime.h>

extern "C" {
int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr);
__device__ void __trap();
__device__ void __syncthreads();
__device__ long long clock64();
__device__ void __assert_fail(const char *, const char *, unsigned, const char *);
}

template <typename Number> __device__ Number atomicAdd(Number *, Number);
template <typename Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Kernel *);
