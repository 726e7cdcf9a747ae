/* "Already registered" is expected and let pass, but stays in the last-error slot. */
#include "work.h"

int main(void)
{
    alignas(4096) static char host[4096];
    void *values;

    must(cudaMalloc(&values, BYTES));

    cudaError_t status = cudaHostRegister(host, sizeof host, 0); /* shows: stale-error */

    if (status != cudaErrorHostMemoryAlreadyRegistered)
        must(status);
    else if (FIXED)
        cudaGetLastError();
    launch_fill(values, 0);
    must(cudaGetLastError());
    return 0;
}
