// What a failure does to the stream capture or the NCCL group that it happens in.
#include "scenario.h"

SCENARIO(capture)
{
    void *p;
    cudaStream_t s;
    cudaGraph_t graph = (cudaGraph_t)UNTOUCHED;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&s);
    printf("  a call that capture forbids:\n");
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    FAIL("cudaMalloc:1:900", cudaMalloc(&p, 256));
    SHOW(cudaLaunchKernel((void *)noop, 1, 1, NULL, 0, s));
    SHOW(cudaStreamIsCapturing(s, &status));
    SHOW(status);
    SHOW(cudaStreamEndCapture(s, &graph));
    SHOW_OUT(graph);
    SHOW(cudaGetLastError());
    SHOW(cudaStreamSynchronize(s));
    printf("  a bad launch during capture:\n");
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    FAIL("@launch:1:1", cudaLaunchKernel((void *)noop, 1, 4096, NULL, 0, s));
    SHOW(cudaStreamIsCapturing(s, &status));
    SHOW(status);
    SHOW(cudaStreamEndCapture(s, &graph));
    printf("  a capture left open:\n");
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    FAIL("@wait:1:900", cudaStreamSynchronize(s));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&p, 256));
}

SCENARIO(nccl_group)
{
    float *d, h[2] = {7, 0};
    ncclUniqueId id;
    ncclComm_t comm = (ncclComm_t)UNTOUCHED;
    ncclResult_t async;
    cudaMalloc(&d, 4096);
    cudaMemcpy(d, h, 8, cudaMemcpyHostToDevice);
    ncclGetUniqueId(&id);
    FAIL("@create:1:4", ncclCommInitRank(&comm, 1, id, 5));
    SHOW_OUT(comm);
    SHOW(ncclCommInitAll(&comm, 1, NULL));
    printf("  a bad root inside a group:\n");
    SHOW(ncclGroupStart());
    FAIL("@collective:1:4", ncclBroadcast(d, d + 1, 1, ncclFloat, 9, comm, 0));
    SHOW(ncclSend(d, 1, ncclFloat, 0, comm, 0));
    SHOW(ncclRecv(d + 1, 1, ncclFloat, 0, comm, 0));
    SHOW(ncclGroupEnd());
    SHOW(cudaMemcpy(h, d, 8, cudaMemcpyDeviceToHost));
    SHOW(h[1] == 7);
    SHOW(ncclCommGetAsyncError(comm, &async));
    SHOW(async);
    SHOW(cudaGetLastError());
    printf("  the communicator afterwards:\n");
    SHOW(ncclAllReduce(d, d + 1, 1, ncclFloat, ncclSum, comm, 0));
    SHOW(cudaMemcpy(h, d, 8, cudaMemcpyDeviceToHost));
    SHOW(h[1] == 7);
    SHOW(ncclGroupEnd());
    SHOW(ncclCommDestroy(comm));
}

template <typename Work> static void during_capture(cudaStream_t s, Work work)
{
    cudaGraph_t graph;

    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    work();
    SHOW(cudaStreamEndCapture(s, &graph));
}

SCENARIO(other_work_in_capture)
{
    float *d, one = 1;
    void *p;
    cudaStream_t s;
    cudaGraph_t graph = (cudaGraph_t)UNTOUCHED;
    cudaStreamCaptureStatus status;
    cublasHandle_t blas;

    cudaMalloc(&d, 4096);
    cudaStreamCreate(&s);
    cublasCreate(&blas);
    cublasSetStream(blas, s);
    during_capture(
        s, [&] { FAIL("@copy", cudaMemcpyAsync(NULL, d, 4, cudaMemcpyDeviceToDevice, s)); });
    during_capture(s, [&] { FAIL("@runtime:1:400", cudaEventRecord(NULL, s)); });
    during_capture(s, [&] { FAIL("@alloc", cudaMallocAsync(&p, (size_t)1 << 50, s)); });
    during_capture(s,
                   [&] { FAIL("@cublas:1:7", cublasSger(blas, -1, 1, &one, d, 1, d, 1, d, 1)); });
    printf("  an end that fails:\n");
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    if (!is_injecting)
        cudaStreamQuery(s);
    FAIL("cudaStreamEndCapture", cudaStreamEndCapture(s, &graph));
    SHOW_OUT(graph);
    SHOW(cudaStreamIsCapturing(s, &status));
    SHOW(status);
}

SCENARIO(nested_nccl_groups)
{
    float *d;
    ncclComm_t comm;

    cudaMalloc(&d, 4096);
    ncclCommInitAll(&comm, 1, NULL);
    SHOW(ncclGroupStart());
    SHOW(ncclGroupStart());
    FAIL("@collective:1:4", ncclBroadcast(d, d + 1, 1, ncclFloat, 9, comm, 0));
    SHOW(ncclGroupEnd());
    SHOW(ncclGroupEnd());
    printf("  an end that fails:\n");
    SHOW(ncclGroupStart());
    if (!is_injecting)
        ncclBroadcast(d, d + 1, 1, ncclFloat, 9, comm, 0);
    FAIL("ncclGroupEnd:1:4", ncclGroupEnd());
    SHOW(ncclGroupEnd());
    SHOW(ncclGroupStart());
    SHOW(ncclGroupEnd());
    SHOW(ncclCommDestroy(comm));
}
