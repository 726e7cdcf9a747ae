/* Falls back to pageable memory, which it never frees. */
#include "work.h"

int main(void)
{
    static float pageable[COUNT];
    void *values, *staging;

    must(cudaMalloc(&values, BYTES));
    if (cudaMallocHost(&staging, BYTES) != cudaSuccess) {
        fputs("no pinned memory; copies will be slower\n", stderr);
        cudaGetLastError();
        staging = pageable;
    }
    launch_fill(values, 0);
    must(cudaGetLastError());
    must(cudaMemcpy(staging, values, BYTES, cudaMemcpyDeviceToHost));
    return 0;
}
