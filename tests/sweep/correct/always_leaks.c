/* Leaks in the clean run too, and leaves the rest to a reset. */
#include "work.h"

static bool start(void)
{
    void *table;
    cudaEvent_t event;

    return !failed(cudaMalloc(&table, BYTES)) && !failed(cudaEventCreate(&event)) &&
           !failed(cudaMemset(table, 0, BYTES));
}

int main(void)
{
    if (!start())
        return 1;
    cudaDeviceReset();
    return 0;
}
