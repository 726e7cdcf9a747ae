/* A function launches and returns, and its caller checks the launch and exits. */
#include "work.h"

static void *make_filled(void)
{
    void *values;

    must(cudaMalloc(&values, BYTES));
    launch_fill(values, 0);
    return values;
}

int main(void)
{
    void *values = make_filled();

    must(cudaGetLastError());
    must(cudaFree(values));
    return 0;
}
