/* Fails its own test of results in every run, and does not check one of its calls. */
#include "work.h"

int main(void)
{
    static float host[COUNT];
    void *values;

    must(cudaMalloc(&values, BYTES));
    cudaMemset(values, 0, BYTES);
    must(cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost));
    if (host[0] != 42) {
        fputs("wrong result\n", stderr);
        return 1;
    }
    must(cudaFree(values));
    return 0;
}
