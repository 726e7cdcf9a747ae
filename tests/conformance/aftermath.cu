// What follows a failure: queued work, start-up, non-blocking communicators, resources' lifetimes.
#include "scenario.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nccl.h>

#include <atomic>
#include <cstdlib>
#include <unistd.h>

static __global__ void late_store(int *p)
{
    for (long long t = clock64(); clock64() - t < 400000000;) {
    }
    *p = 1;
}
static __global__ void three(char, int *, double) {}

static std::atomic<int> callback_status{-1}, host_function_ran{0};

SCENARIO(queued_behind_fault)
{
    cudaStream_t s, waiting, other;
    cudaEvent_t before, after;
    cudaStreamCreate(&s);
    cudaStreamCreate(&waiting);
    cudaStreamCreate(&other);
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaEventRecord(before, s);
    inject("@launch:1:700:async");
    late_store<<<1, 1, 0, s>>>(nullptr);
    printf("  queued while the bad kernel runs:\n");
    // clang-format off: the call's text is in the transcript
    SHOW(cudaStreamAddCallback(s, [](cudaStream_t, cudaError_t e, void *) { callback_status = e; }, nullptr, 0));
    // clang-format on
    SHOW(cudaLaunchHostFunc(s, [](void *) { host_function_ran = 1; }, nullptr));
    SHOW(cudaEventRecord(after, s));
    SHOW(cudaStreamWaitEvent(waiting, after));
    for (int waited_ms = 0; waited_ms < 3000 && callback_status == -1; waited_ms++)
        usleep(1000);
    printf("  three seconds later, with no call between (-1 is not called):\n");
    SHOW(callback_status);
    SHOW(host_function_ran);
    SHOW(cudaEventQuery(after));
    SHOW(cudaEventQuery(before));
    SHOW(cudaStreamQuery(waiting));
    SHOW(cudaStreamQuery(other));
    SHOW(cudaStreamSynchronize(s));
    usleep(100000);
    SHOW(callback_status);
    SHOW(host_function_ran);
}

SCENARIO(no_device)
{
    int count = -7;
    void *p;
    size_t free_bytes, total_bytes;
    cublasHandle_t blas;
    inject("cudaGetDeviceCount:1:100");
    if (!is_injecting)
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    SHOW(cudaGetDeviceCount(&count));
    SHOW(count);
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetDeviceCount(&count));
    SHOW(cudaSetDevice(0));
    SHOW(cudaMalloc(&p, 4));
    SHOW(cudaMemGetInfo(&free_bytes, &total_bytes));
    SHOW(cudaFree(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(&count));
    SHOW(cublasCreate(&blas));
    SHOW(cudaRuntimeGetVersion(&count));
    SHOW(cudaDriverGetVersion(&count));
}

static int settled(ncclComm_t comm)
{
    ncclResult_t state;
    do
        if (ncclCommGetAsyncError(comm, &state))
            return -1;
    while (state == ncclInProgress);
    return state;
}

SCENARIO(non_blocking_communicator)
{
    ncclComm_t comm;
    ncclUniqueId id;
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    float *d;
    config.blocking = 0;
    ncclGetUniqueId(&id);
    ncclCommInitRankConfig(&comm, 1, id, 0, &config);
    settled(comm);
    cudaMalloc(&d, 64);
    FAIL("@collective:1:4", ncclBroadcast(d, d, 1, ncclFloat, 9, comm, 0));
    SHOW(settled(comm));
    SHOW(ncclAllReduce(d, d, 1, ncclFloat, ncclSum, comm, 0));
    SHOW(settled(comm));
    SHOW(ncclCommAbort(comm));
}

static int free_gib()
{
    size_t free_bytes, total_bytes;
    cudaMemGetInfo(&free_bytes, &total_bytes);
    return (free_bytes + (1 << 29)) >> 30;
}

// Nothing fails. When it is "injected" it runs under a cap, and so shows the ledger's count.
SCENARIO(lifetimes)
{
    const size_t size = (size_t)4 << 30;
    CUmemAllocationProp properties = {};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address;
    cudaGraph_t given, ended;
    cudaStream_t s;
    void *p;
    int at_start = free_gib();
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    printf("  4 GiB created, mapped and released:\n");
    cuMemCreate(&handle, size, &properties, 0);
    cuMemAddressReserve(&address, size, 0, 0, 0);
    SHOW(cuMemMap(address, size, 0, handle, 0));
    SHOW(cuMemRelease(handle));
    SHOW(at_start - free_gib());
    SHOW(cuMemUnmap(address, size));
    SHOW(at_start - free_gib());
    printf("  capture into a given graph:\n");
    cudaStreamCreate(&s);
    cudaGraphCreate(&given, 0);
    SHOW(cudaStreamBeginCaptureToGraph(s, given, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(s, &ended));
    SHOW(ended == given);
    printf("  4 GiB of stream-ordered memory, then a reset:\n");
    cudaMallocAsync(&p, size, 0);
    cudaDeviceSynchronize();
    SHOW(cudaDeviceReset());
    SHOW(at_start - free_gib());
    SHOW(cudaFree(p));
}

SCENARIO(libraries_on_full_device)
{
    cufftHandle plan;
    cusolverDnHandle_t solver;
    void *p;
    for (size_t size = (size_t)1 << 36; size >= 512 && !is_injecting; size /= 2)
        while (!cudaMalloc(&p, size)) {
        }
    FAIL("@cufft", cufftPlan1d(&plan, 1 << 22, CUFFT_C2C, 1));
    FAIL("@cusolver:1:oom", cusolverDnCreate(&solver));
}

SCENARIO(kernel_parameters)
{
    CUfunction function;
    size_t offset, size;
    cudaGetFuncBySymbol(&function, (void *)three);
    printf("  the driver describes (char, int *, double):\n");
    for (size_t index = 0; index < 4; index++) {
        offset = size = 0;
        SHOW(cuFuncGetParamInfo(function, index, &offset, &size));
        SHOW(offset);
        SHOW(size);
    }
    SHOW(cudaGetLastError());
}
