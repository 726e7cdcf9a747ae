/* Never reads a query's status, but notices that its output is missing, and makes up for it. */
#include "work.h"

int main(void)
{
    int device = -1;
    void *values;

    cudaGetDevice(&device);
    if (device < 0)
        must(cudaSetDevice(0));
    must(cudaMalloc(&values, BYTES));
    must(cudaMemset(values, 0, BYTES));
    return 0;
}
