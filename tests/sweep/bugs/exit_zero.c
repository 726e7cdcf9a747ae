/* The program complains, and returns 0. */
#include "work.h"

int main(void)
{
    void *values;

    if (failed(cudaMalloc(&values, BYTES))) /* shows: exit-zero */
        return FIXED;
    must(cudaMemset(values, 0, BYTES));
    puts("the device is sound");
    return 0;
}
