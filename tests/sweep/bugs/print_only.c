/* A check that only prints. */
#include "work.h"

static void check(cudaError_t status)
{
    if (failed(status) && FIXED)
        exit(EXIT_FAILURE);
}

int main(void)
{
    void *values = nullptr;

    check(cudaMalloc(&values, BYTES));   /* shows: bad-handle */
    check(cudaMemset(values, 0, BYTES)); /* shows: ignored */
    check(cudaMemset(values, 1, BYTES));
    check(cudaFree(values));
    puts("cleared");
    return 0;
}
