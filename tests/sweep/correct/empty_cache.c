/* Empties a cache, and tries again. */
#include "work.h"

static void *cached;

static void *allocate(void)
{
    void *block;

    if (cudaMalloc(&block, BYTES) == cudaSuccess)
        return block;
    cudaGetLastError();
    must(cudaFree(cached));
    cached = nullptr;
    must(cudaMalloc(&block, BYTES));
    return block;
}

int main(void)
{
    cached = allocate();

    void *values = allocate();

    must(cudaMemset(values, 0, BYTES));
    must(cudaFree(values));
    must(cudaFree(cached));
    return 0;
}
