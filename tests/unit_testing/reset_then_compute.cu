/* Sums squares with a kernel three times: under an injected illegal address, again while the
 * context is lost, and after a reset. Prints each status and sum. */
#include <gpufault/inject.h>

#include <cstdio>

__global__ void sum_squares(unsigned *sum)
{
    atomicAdd(sum, threadIdx.x * threadIdx.x);
}

static void compute(unsigned *device_sum)
{
    unsigned sum = 0;

    cudaMemset(device_sum, 0, sizeof sum);
    sum_squares<<<1, 100>>>(device_sum);
    cudaDeviceSynchronize();
    cudaMemcpy(&sum, device_sum, sizeof sum, cudaMemcpyDeviceToHost);
    std::printf("%d %u\n", cudaGetLastError(), sum);
}

int main()
{
    unsigned *device_sum = nullptr;

    if (!gf_arm("cudaDeviceSynchronize:1:cudaErrorIllegalAddress") ||
        cudaMalloc(&device_sum, sizeof *device_sum) != cudaSuccess)
        return 1;
    compute(device_sum);
    compute(device_sum);
    gf_reset();
    compute(device_sum);
    return cudaFree(device_sum) != cudaSuccess;
}
