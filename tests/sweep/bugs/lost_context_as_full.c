/* A lost context is taken for a full device, down to the smallest batch. */
#include "work.h"

int main(void)
{
    void *values;

    for (size_t batch = BYTES; batch > 0; batch /= 2) {
        cudaError_t status = cudaMalloc(&values, batch); /* shows: dead-retry */

        if (status == cudaSuccess)
            return failed(cudaFree(values));
        if (FIXED && status != cudaErrorMemoryAllocation)
            must(status);
    }
    fputs("even one value does not fit\n", stderr);
    return 1;
}
