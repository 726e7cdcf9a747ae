/* A loop that allocates until success. */
#include "work.h"

int main(void)
{
    void *values;

    for (int tries = 1; cudaMalloc(&values, BYTES) != cudaSuccess; tries++) { /* shows: hung */
        if (FIXED && tries % 4 == 0)
            must(cudaGetLastError());
        tries %= 4;
    }
    cudaFree(values);
    return 0;
}
