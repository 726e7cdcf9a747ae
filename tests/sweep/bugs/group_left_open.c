/* An early return between ncclGroupStart and ncclGroupEnd. */
#include "work.h"

#include <nccl.h>

static ncclResult_t grouped(void *values)
{
    ncclResult_t status = ncclGroupStart();

    if (status != ncclSuccess)
        return status;
    if (failed(cudaMemset(values, 0, BYTES))) { /* shows: unbalanced */
        if (FIXED)
            ncclGroupEnd();
        return ncclUnhandledCudaError;
    }
    return ncclGroupEnd();
}

int main(void)
{
    void *values;

    must(cudaMalloc(&values, BYTES));

    ncclResult_t status = grouped(values);

    puts(ncclGetErrorString(status));
    return status != ncclSuccess;
}
