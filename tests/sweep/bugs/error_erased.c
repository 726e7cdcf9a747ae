/* A macro clears the last-error slot before its own call, and drops what was there. */
#include "work.h"

#define CHECK(call) must(FIXED ? cudaGetLastError() : (cudaGetLastError(), cudaSuccess)), must(call)

int main(void)
{
    void *values;

    must(cudaMalloc(&values, BYTES));
    launch_fill(values, 0); /* shows: ignored */
    CHECK(cudaDeviceSynchronize());
    must(cudaGetLastError());
    return 0;
}
