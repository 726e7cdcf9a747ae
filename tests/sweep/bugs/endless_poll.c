/* A loop that polls until success. */
#include "work.h"

int main(void)
{
    cudaError_t status;

    do
        status = cudaStreamQuery(0); /* shows: hung */
    while (FIXED ? status == cudaErrorNotReady : status != cudaSuccess);
    must(status);
    return 0;
}
