/* Only a second fault reaches the mistake: nothing checks the smaller allocation. */
#include "work.h"

int main(void)
{
    volatile char *staging = nullptr;

    if (cudaHostAlloc((void **)&staging, BYTES, cudaHostAllocWriteCombined) != cudaSuccess) {
#if FIXED
        must(cudaMallocHost((void **)&staging, COUNT));
#else
        cudaMallocHost((void **)&staging, COUNT); /* shows: crashed */
#endif
    }
    staging[0] = 1;
    return 0;
}
