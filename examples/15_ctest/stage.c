/* A program that knows nothing of gpufault. CMakeLists.txt says how each fault must end. */
#include <cuda_runtime_api.h>

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    void *host = nullptr, *device = nullptr;
    const size_t size = 4096;

    if (cudaMallocHost(&host, size) != cudaSuccess || cudaMalloc(&device, size) != cudaSuccess) {
        fputs("stage: not enough memory\n", stderr);
        cudaFreeHost(host);
        return 2;
    }

    cudaError_t status = cudaMemcpy(device, host, size, cudaMemcpyHostToDevice);

    if (status != cudaSuccess) {
        fprintf(stderr, "stage: cannot copy: %s\n", cudaGetErrorName(status));
        abort();
    }
    cudaFree(device);
    cudaFreeHost(host);
    return EXIT_SUCCESS;
}
