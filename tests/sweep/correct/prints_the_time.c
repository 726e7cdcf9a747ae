/* Backs off and tries again, and prints how long it took in whole half seconds. */
#include "work.h"

#include <time.h>
#include <unistd.h>

int main(void)
{
    struct timespec start, end;
    void *values;

    clock_gettime(CLOCK_MONOTONIC, &start);
    if (cudaMalloc(&values, BYTES) != cudaSuccess) {
        usleep(600 * 1000);
        must(cudaMalloc(&values, BYTES));
    }
    must(cudaMemset(values, 0, BYTES));
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("took %ld\n",
           ((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000) / 500);
    return 0;
}
