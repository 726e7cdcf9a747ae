/* A total grows inside the block that is tried again. */
#include "work.h"

int main(void)
{
    void *values;
    int total = 0;

    for (int tries = 1;; tries++) {
        total += FIXED ? 0 : COUNT;
        if (cudaMalloc(&values, BYTES) == cudaSuccess) /* shows: changed-result */
            break;
        if (tries == 2)
            must(cudaGetLastError());
    }
    total += FIXED ? COUNT : 0;
    must(cudaMemset(values, 0, BYTES));
    printf("%d values\n", total);
    return 0;
}
