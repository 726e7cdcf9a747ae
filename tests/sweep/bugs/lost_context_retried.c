/* Any failure is taken for a full device, and the batch is halved. */
#include "work.h"

int main(void)
{
    size_t batch = BYTES;
    cudaError_t status;
    void *values;

    while ((status = cudaMalloc(&values, batch)) != cudaSuccess) { /* shows: hung */
        bool is_full = status == cudaErrorMemoryAllocation;

        if ((is_full && batch == 1) || (!is_full && FIXED))
            must(status);
        batch = (batch + 1) / 2;
    }
    cudaFree(values);
    return 0;
}
