/* A library for a script to call. Each function returns a status, and only `leaky` has a bug. */
#include "work.h"

static void *kept;

int acquire(void)
{
    return cudaMalloc(&kept, BYTES);
}

int use(void)
{
    return cudaMemset(kept, 0, BYTES);
}

int acquire_and_use(void)
{
    cudaError_t status = cudaMalloc(&kept, BYTES);

    if (status == cudaSuccess)
        status = cudaMemset(kept, 0, BYTES);
    return failed(status);
}

int release(void)
{
    return cudaFree(kept);
}

int leaky(void)
{
    void *scratch;

    return failed(cudaMalloc(&scratch, BYTES)) || failed(cudaMemset(scratch, 0, BYTES)) ||
           failed(cudaFree(scratch));
}
