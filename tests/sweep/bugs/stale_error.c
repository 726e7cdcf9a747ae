/* A failure that was handled stays in the last-error slot. */
#include "work.h"

int main(void)
{
    void *values, *staging;

    must(cudaMalloc(&values, BYTES));

    bool is_pinned = cudaMallocHost(&staging, BYTES) == cudaSuccess; /* shows: stale-error */

    if (!is_pinned && FIXED)
        cudaGetLastError();
    launch_fill(values, 0);
    must(cudaGetLastError());
    if (is_pinned)
        cudaFreeHost(staging);
    return 0;
}
