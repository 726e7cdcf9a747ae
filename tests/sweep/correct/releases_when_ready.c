/* Releases an event if its work is over by the next step, and otherwise keeps it. */
#include "work.h"

int main(void)
{
    void *values;
    cudaEvent_t done;

    must(cudaMalloc(&values, BYTES));
    must(cudaEventCreate(&done));
    must(cudaMemsetAsync(values, 0, BYTES, 0));
    must(cudaEventRecord(done, 0));

    cudaError_t status = cudaEventQuery(done);

    if (status != cudaErrorNotReady) {
        must(status);
        must(cudaEventDestroy(done));
    }
    must(cudaMemset(values, 1, BYTES));
    must(cudaFree(values));
    return 0;
}
