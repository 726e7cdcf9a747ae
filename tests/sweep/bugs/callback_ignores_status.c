/* A callback says that the work is over, whatever its status. */
#include "work.h"

#include <semaphore.h>

static sem_t is_over;
static cudaError_t outcome;

static void on_over(cudaStream_t, cudaError_t status, void *)
{
    if (FIXED)
        outcome = status;
    sem_post(&is_over);
}

int main(void)
{
    void *values;

    sem_init(&is_over, 0, 0);
    must(cudaMalloc(&values, BYTES));
    launch_fill(values, 0); /* shows: ignored */
    must(cudaGetLastError());
    must(cudaStreamAddCallback(0, on_over, nullptr, 0));
    sem_wait(&is_over);
    must(outcome);
    puts("filled");
    return 0;
}
