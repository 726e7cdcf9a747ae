// What each library answers once a kernel has lost the context.
#include "scenario.h"

#include <cublasLt.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <cassert>

__global__ void store(int *p)
{
    *p = 1;
}
__global__ void trap()
{
    __trap();
}
__global__ void failed_assert(int v)
{
    assert(v);
}

static void store_through_null()
{
    inject("@launch:async");
    store<<<1, 1>>>(NULL);
}

SCENARIO(illegal_address)
{
    float *d, one = 1, h;
    void *pinned, *p = UNTOUCHED;
    int n;
    size_t free_bytes, total;
    cudaDeviceProp prop;
    cudaStream_t s, s2;
    cudaEvent_t e, e2;
    cublasHandle_t blas, blas2;
    curandGenerator_t rng;
    ncclComm_t comm;
    ncclResult_t async = ncclSuccess;
    cudaMalloc(&d, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaStreamCreate(&s);
    cudaEventCreate(&e);
    cublasCreate(&blas);
    cublasSaxpy(blas, 8, &one, d, 1, d + 8, 1);
    curandCreateGenerator(&rng, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(rng, d, 8);
    ncclCommInitAll(&comm, 1, NULL);
    cudaDeviceSynchronize();
    printf("  a kernel stores through NULL:\n");
    store_through_null();
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    std::thread([] {
        printf("  on another thread:\n");
        SHOW(cudaGetLastError());
        SHOW(cudaDeviceSynchronize());
    }).join();
    printf("  back on the first:\n");
    SHOW(cudaGetDevice(&n));
    SHOW(cudaGetDeviceCount(&n));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&prop, 0));
    SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    SHOW(cudaRuntimeGetVersion(&n));
    SHOW(cudaMemGetInfo(&free_bytes, &total));
    SHOW(cudaMalloc(&p, 256));
    SHOW_OUT(p);
    SHOW(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemsetAsync(d, 0, 4, s));
    SHOW(cudaStreamCreate(&s2));
    SHOW(cudaEventCreate(&e2));
    SHOW(cudaEventRecord(e, s));
    SHOW(cudaStreamQuery(s));
    SHOW(cudaStreamSynchronize(s));
    SHOW(cudaLaunchKernel((void *)noop, 1, 1, NULL, 0, 0));
    SHOW(cuCtxSynchronize());
    SHOW(cublasSaxpy(blas, 8, &one, d, 1, d + 8, 1));
    SHOW(cublasSetStream(blas, s));
    SHOW(cublasCreate(&blas2));
    SHOW(curandGenerateUniform(rng, d, 8));
    SHOW(ncclAllReduce(d, d + 8, 8, ncclFloat, ncclSum, comm, s));
    SHOW(ncclCommGetAsyncError(comm, &async));
    SHOW(async);
    SHOW(ncclCommAbort(comm));
    SHOW(cublasDestroy(blas));
    SHOW(curandDestroyGenerator(rng));
    SHOW(cudaFree(NULL));
    SHOW(cudaFree(d));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaEventDestroy(e));
    SHOW(cudaStreamDestroy(s));
    SHOW(cudaDeviceReset());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&p, 256));
}

SCENARIO(device_trap)
{
    void *p;
    inject("@launch:trap");
    trap<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&p, 256));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&p, 256));
}

SCENARIO(device_assert)
{
    void *p;
    inject("@launch:1:cudaErrorAssert:async");
    failed_assert<<<1, 1>>>(0);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&p, 256));
}

SCENARIO(lost_runtime)
{
    int n, m;
    unsigned flags;
    size_t size;
    char name[64];
    void *d, *p;
    cudaStream_t s;
    cudaEvent_t e;
    cudaGraph_t graph, other;
    cudaMemPool_t pool;
    cudaStreamCaptureStatus capture;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    cudaPointerAttributes pointer;
    cudaFuncAttributes function;

    cudaMalloc(&d, 256);
    cudaStreamCreate(&s);
    cudaEventCreate(&e);
    cudaGraphCreate(&graph, 0);
    store_through_null();
    SHOW(cudaMemcpy(&n, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaDriverGetVersion(&n));
    SHOW(cudaGetDeviceFlags(&flags));
    SHOW(cudaSetDeviceFlags(0));
    SHOW(cudaDeviceGetPCIBusId(name, 64, 0));
    SHOW(cudaDeviceCanAccessPeer(&n, 0, 0));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SHOW(cudaDeviceGetStreamPriorityRange(&n, &m));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaPointerGetAttributes(&pointer, d));
    SHOW(cudaFuncGetAttributes(&function, noop));
    SHOW(cudaStreamIsCapturing(s, &capture));
    SHOW(cudaStreamGetFlags(s, &flags));
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode));
    SHOW(cudaEventQuery(e));
    SHOW(cudaGraphCreate(&other, 0));
    SHOW(cudaGraphDestroy(graph));
    SHOW(cudaMallocHost(&p, 256));
    printf("  after a reset:\n");
    SHOW(cudaDeviceReset());
    SHOW(cudaGetDevice(&n));
    SHOW(cudaSetDevice(0));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaStreamCreate(&s));
    SHOW(cudaFree(NULL));
    SHOW(cudaGetDeviceCount(&n));
    SHOW(cudaDeviceReset());
}

SCENARIO(lost_driver)
{
    int n;
    unsigned flags;
    size_t size;
    char name[64];
    CUdevice device;
    CUcontext context;
    CUdeviceptr address;

    store_through_null();
    SHOW(cuCtxSynchronize());
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&device, 0));
    SHOW(cuDeviceGetName(name, 64, device));
    SHOW(cuDeviceTotalMem(&size, device));
    SHOW(cuDevicePrimaryCtxGetState(device, &flags, &n));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuCtxGetDevice(&device));
    SHOW(cuCtxSetCurrent(context));
    SHOW(cuCtxPushCurrent(context));
    SHOW(cuCtxPopCurrent(&context));
    SHOW(cuCtxGetFlags(&flags));
    SHOW(cuMemAlloc(&address, 256));
    SHOW(cuMemGetInfo(&size, &size));
    SHOW(cuDevicePrimaryCtxRetain(&context, device));
    SHOW(cuDevicePrimaryCtxRelease(device));
}

SCENARIO(lost_libraries)
{
    float *d, h;
    cublasHandle_t blas;
    cublasLtHandle_t light;
    cusparseHandle_t sparse, early_sparse;
    cusolverDnHandle_t solver;
    curandGenerator_t rng;
    cufftHandle plan;
    ncclComm_t comm, early_comm;

    cudaMalloc(&d, 4096);
    cublasCreate(&blas);
    cublasSdot(blas, 8, d, 1, d, 1, &h);
    cusparseCreate(&early_sparse);
    ncclCommInitAll(&early_comm, 1, NULL);
    store_through_null();
    SHOW(cudaDeviceSynchronize());
    SHOW(cublasGetVector(1, 4, d, 1, &h, 1));
    SHOW(cublasSdot(blas, 8, d, 1, d, 1, &h));
    SHOW(cublasLtCreate(&light));
    SHOW(cusparseCreate(&sparse));
    SHOW(cusparseDestroy(early_sparse));
    SHOW(cusolverDnCreate(&solver));
    SHOW(curandCreateGenerator(&rng, CURAND_RNG_PSEUDO_DEFAULT));
    SHOW(cufftPlan1d(&plan, 64, CUFFT_C2C, 1));
    SHOW(ncclCommInitAll(&comm, 1, NULL));
    SHOW(ncclCommDestroy(early_comm));
}
