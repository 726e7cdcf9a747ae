// Every form of kernel, launched with nobody reading the error.
#include <cstdio>

namespace kernels
{
template <class T> __global__ void scale(T *value)
{
    *value *= 2;
}
} // namespace kernels

__global__ void fill(float *value)
{
    *value = 1;
}

extern "C" __global__ void plain(float *value)
{
    *value = 1;
}

int main()
{
    float *value;

    if (cudaMalloc(&value, sizeof *value) != cudaSuccess)
        return 1;
    fill<<<1, 1>>>(value);
    kernels::scale<<<1, 1>>>(value);
    plain<<<1, 1>>>(value);
    puts("done");
}
