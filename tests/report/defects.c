/* One defect in each function. samples/defects-*.json are what the first release wrote of this
 * file, so keep its names and the text of its calls. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "defects: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static void leaks(void)
{
    void *memory;
    cudaEvent_t event;

    check(cudaMalloc(&memory, 64));
    if (cudaEventCreate(&event) != cudaSuccess) {
        puts("no event, so nothing is timed");
        return;
    }
    check(cudaEventDestroy(event));
    check(cudaFree(memory));
}

static int *pinned(void)
{
    void *memory;

    return cudaMallocHost(&memory, sizeof(int)) == cudaSuccess ? memory : NULL;
}

static void crashes(void)
{
    volatile int *count = pinned();

    *count = 1;
    check(cudaFreeHost((void *)count));
}

static cudaError_t fill(void *memory)
{
    cudaError_t status = cudaMemset(memory, 1, sizeof(int));

    return status;
}

static void drops_a_result(void *memory)
{
    fill(memory);
}

static void ignores(const void *memory, int *sum)
{
    cudaMemcpy(sum, memory, sizeof *sum, cudaMemcpyDeviceToHost);
}

static void says_nothing(void)
{
    if (cudaDeviceSynchronize() != cudaSuccess)
        exit(2);
}

static void *exits_zero(void)
{
    void *memory;

    if (cudaMalloc(&memory, sizeof(int)) != cudaSuccess) {
        fputs("error: out of memory\n", stderr);
        exit(0);
    }
    return memory;
}

int main(void)
{
    void *memory = exits_zero();
    int sum = 0;

    leaks();
    crashes();
    drops_a_result(memory);
    says_nothing();
    ignores(memory, &sum);
    printf("sum %d\n", sum);
    check(cudaFree(memory));
}
