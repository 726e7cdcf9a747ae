/* Falls back to a smaller buffer, and works in more steps. */
#include "work.h"

int main(void)
{
    size_t bytes = BYTES;
    void *values;

    while (cudaMalloc(&values, bytes) != cudaSuccess) {
        cudaError_t status = cudaGetLastError();

        bytes /= 2;
        if (status != cudaErrorMemoryAllocation || bytes < 64)
            must(status);
    }
    for (size_t done = 0; done < BYTES; done += bytes)
        must(cudaMemset(values, 0, bytes));
    must(cudaFree(values));
    return 0;
}
