#pragma once

#include <cuda_runtime_api.h>

inline bool allocate(int count)
{
    void *memory;

    while (count-- > 0)
        if (cudaMalloc(&memory, 16) != cudaSuccess || cudaFree(memory) != cudaSuccess)
            return false;
    return true;
}
