#include "work.h"

static __global__ void fill(float *values)
{
    values[threadIdx.x] = 1;
}

void launch_fill(void *values, cudaStream_t stream)
{
    fill<<<1, COUNT, 0, stream>>>(static_cast<float *>(values));
}
