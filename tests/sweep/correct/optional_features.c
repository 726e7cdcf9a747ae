/* Probes for features, and does without. Its output differs in every run. */
#include "work.h"

#include <unistd.h>

int main(void)
{
    int processors = 1;
    cudaEvent_t timer;
    void *values;

    if (cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess)
        processors = 1;
    must(cudaMalloc(&values, BYTES));

    bool has_timer = cudaEventCreate(&timer) == cudaSuccess;

    must(cudaMemset(values, 0, BYTES));
    if (has_timer) {
        must(cudaEventRecord(timer, 0));
        cudaEventDestroy(timer);
    }
    printf("process %d used %d processors\n", (int)getpid(), processors);
    return 0;
}
