/* A failed allocation is only logged, and only a kernel uses it. */
#include "work.h"

int main(void)
{
    void *values = nullptr;

    if (failed(cudaMalloc(&values, BYTES)) && FIXED) /* shows: bad-handle */
        return 1;
    cudaGetLastError();
    launch_fill(values, 0);
    must(cudaGetLastError());
    must(cudaDeviceSynchronize());
    return 0;
}
