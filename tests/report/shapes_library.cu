// A library that the program loads and never enters.
#include "shapes.h"

__global__ void negate(float *values)
{
    values[threadIdx.x] *= -1;
}

cudaError_t library_unused(float *values)
{
    negate<<<1, 32>>>(values);      // never-reached
    return cudaDeviceSynchronize(); // never-reached
}
