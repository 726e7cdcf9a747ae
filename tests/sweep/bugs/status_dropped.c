/* Nothing looks at a copy's status. */
#include "work.h"

int main(void)
{
    static float host[COUNT];
    void *values;

    must(cudaMalloc(&values, BYTES));
#if FIXED
    must(cudaMemcpy(values, host, BYTES, cudaMemcpyHostToDevice));
#else
    cudaMemcpy(values, host, BYTES, cudaMemcpyHostToDevice); /* shows: ignored */
#endif
    must(cudaFree(values));
    return 0;
}
