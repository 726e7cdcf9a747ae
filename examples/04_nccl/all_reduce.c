/* An all-reduce with NCCL, on one rank. Try:
 *
 *   FAULT_SPEC="ncclAllReduce:1:ncclSystemError" ./all_reduce */
#include <cuda_runtime_api.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>

[[noreturn]] static void fail(const char *what, const char *why)
{
    fprintf(stderr, "all_reduce: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void check_cuda(cudaError_t status, const char *what)
{
    if (status != cudaSuccess)
        fail(what, cudaGetErrorString(status));
}

static void check_nccl(ncclResult_t status, const char *what)
{
    if (status != ncclSuccess)
        fail(what, ncclGetErrorString(status));
}

int main(void)
{
    float value = 7;
    void *sent, *received;
    ncclComm_t communicator;

    check_cuda(cudaMalloc(&sent, sizeof value), "allocating");
    check_cuda(cudaMalloc(&received, sizeof value), "allocating");
    check_cuda(cudaMemcpy(sent, &value, sizeof value, cudaMemcpyHostToDevice), "uploading");
    check_nccl(ncclCommInitAll(&communicator, 1, nullptr), "connecting");

    check_nccl(ncclAllReduce(sent, received, 1, ncclFloat, ncclSum, communicator, nullptr),
               "reducing");
    check_cuda(cudaMemcpy(&value, received, sizeof value, cudaMemcpyDeviceToHost), "downloading");
    printf("the sum over one rank is %g\n", value);

    check_nccl(ncclCommDestroy(communicator), "disconnecting");
    check_cuda(cudaFree(received), "freeing");
    check_cuda(cudaFree(sent), "freeing");
    return value == 7 ? EXIT_SUCCESS : EXIT_FAILURE;
}
