#include "probe.h"

__global__ void empty() {}
__global__ void three(char, int *, double) {}
__device__ int table[4];
__constant__ int constant;
__managed__ int managed;

const void *const empty_kernel = (const void *)empty;
const void *const kernel_of_three = (const void *)three;
const void *const device_table = table;
const void *const constant_value = &constant;

int *managed_value(void)
{
    return &managed;
}

void launch_empty(unsigned blocks, unsigned threads, size_t shared_bytes, cudaStream_t stream)
{
    empty<<<blocks, threads, shared_bytes, stream>>>();
}
