/* A helper checks every call, and its caller drops the result. */
#include "work.h"

[[gnu::noinline]] int clear(char *values)
{
    if (failed(cudaMemset(values, 0, COUNT)) || failed(cudaMemset(values + COUNT, 0, COUNT)))
        return 1;
    puts("cleared");
    return 0;
}

int main(void)
{
    void *values;

    must(cudaMalloc(&values, BYTES));
#if FIXED
    if (clear(values) != 0)
        return 1;
#else
    clear(values); /* shows: exit-zero */
#endif
    return failed(cudaFree(values));
}
