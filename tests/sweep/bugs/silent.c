/* The program fails, and does not say why. */
#include "work.h"

int main(void)
{
    void *values;

    printf("process at %p\nallocating... ", (void *)&values);
    if (cudaMalloc(&values, BYTES) != cudaSuccess) { /* shows: silent */
        if (FIXED)
            puts("out of memory");
        return 1;
    }
    puts("done");
    return 0;
}
