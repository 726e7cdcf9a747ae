/* Prints to standard output, where a pipe would lose it, and aborts. */
#include "work.h"

int main(void)
{
    void *values;

    if (cudaMalloc(&values, BYTES) != cudaSuccess) {
        printf("out of memory\n");
        abort();
    }
    if (cudaMemset(values, 0, BYTES) != cudaSuccess) {
        printf("cannot clear it");
        abort();
    }
    return 0;
}
