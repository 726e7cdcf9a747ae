/* Launch, synchronize, copy back: none of these reports a launch that failed. */
#include "work.h"

int main(void)
{
    static float host[COUNT];
    void *values;

    must(cudaMalloc(&values, BYTES));
    launch_fill(values, 0); /* shows: ignored */
    if (FIXED)
        must(cudaGetLastError());
    must(cudaDeviceSynchronize());
    must(cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost));
    printf("first value %g\n", host[0]);
    return 0;
}
