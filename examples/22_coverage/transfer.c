// Copies data to the device and back. With --pinned it takes a path that a plain run never
// reaches, as the sweep's coverage shows:
//
//   gpufault sweep --html coverage.html -- ./transfer
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "transfer: %s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

static void upload_pinned(void *device, const void *data, size_t bytes)
{
    void *pinned;

    check(cudaMallocHost(&pinned, bytes));
    memcpy(pinned, data, bytes);
    check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
    check(cudaFreeHost(pinned));
}

int main(int count, char **words)
{
    int sent[] = {1, 2, 3}, received[3];
    void *device;

    check(cudaMalloc(&device, sizeof sent));
    if (count > 1 && strcmp(words[1], "--pinned") == 0)
        upload_pinned(device, sent, sizeof sent);
    else
        check(cudaMemcpy(device, sent, sizeof sent, cudaMemcpyHostToDevice));
    check(cudaMemcpy(received, device, sizeof sent, cudaMemcpyDeviceToHost));
    check(cudaFree(device));
    printf("received %d %d %d\n", received[0], received[1], received[2]);
}
