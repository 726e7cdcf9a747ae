// What a failed call leaves in its outputs and in the last-error slot.
#include "scenario.h"

static const size_t TOO_MUCH = (size_t)1 << 44;

__global__ void never_run_before() {}

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

SCENARIO(out_of_memory)
{
    void *p = UNTOUCHED, *q;
    FAIL("cudaMalloc", cudaMalloc(&p, TOO_MUCH));
    SHOW_OUT(p);
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMalloc(&q, 256));
    std::thread([] {
        printf("  on another thread:\n");
        SHOW(cudaGetLastError());
    }).join();
    printf("  after a good launch:\n");
    noop<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    size_t pitch;
    p = UNTOUCHED;
    FAIL("@alloc", cudaMallocAsync(&p, TOO_MUCH, 0));
    SHOW_OUT(p);
    SHOW(cudaGetLastError());
    p = UNTOUCHED;
    FAIL("@alloc", cudaMallocPitch(&p, &pitch, 1 << 20, 1 << 24));
    SHOW_OUT(p);
    SHOW(cudaGetLastError());
    p = UNTOUCHED;
    FAIL("@alloc", cudaMallocHost(&p, (size_t)1 << 50));
    SHOW_OUT(p);
    SHOW(cudaGetLastError());
    p = UNTOUCHED;
    FAIL("@alloc", cuMemAlloc((CUdeviceptr *)&p, TOO_MUCH));
    SHOW_OUT(p);
    SHOW(cudaGetLastError());
}

SCENARIO(last_error)
{
    void *p;
    cudaStream_t s;
    cudaStreamCreate(&s);
    printf("  two failures in a row:\n");
    FAIL("cudaMalloc", cudaMalloc(&p, TOO_MUCH));
    SHOW(cudaSetDevice(99));
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    printf("  work still running:\n");
    spin<<<1, 1, 0, s>>>(200000000);
    FAIL("@wait:1:600", cudaStreamQuery(s));
    SHOW(cudaGetLastError());
    SHOW(cudaStreamSynchronize(s));
    printf("  launch with 4096 threads a block:\n");
    inject("@launch:1:1");
    noop<<<1, 4096>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    printf("  launch with an empty grid:\n");
    inject("@launch:1:1");
    noop<<<0, 1>>>();
    SHOW(cudaGetLastError());
}

SCENARIO(misuse)
{
    int host = 0;
    void *p = UNTOUCHED;
    cudaStream_t s = (cudaStream_t)UNTOUCHED;
    cudaEvent_t e = (cudaEvent_t)UNTOUCHED;
    SHOW(cudaMalloc(&p, 0));
    SHOW_OUT(p);
    FAIL("@create:1:1", cudaStreamCreateWithFlags(&s, 0xff));
    SHOW_OUT(s);
    FAIL("@create:1:1", cudaEventCreateWithFlags(&e, 0xff00));
    SHOW_OUT(e);
    SHOW(cudaMalloc(&p, 256));
    FAIL("@copy", cudaMemset(p, 0, 1 << 30));
    SHOW(cudaFree(p));
    SHOW(cudaFree(p));
    SHOW(cudaFree(NULL));
    FAIL("cudaFree", cudaFree(&host));
    SHOW(cudaFreeHost(NULL));
    SHOW(cudaMemcpy(NULL, &host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(&host, NULL, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset(NULL, 0, 4));
    FAIL("@release", cudaStreamDestroy(NULL));
    SHOW(cudaEventDestroy(NULL));
    SHOW(cudaEventRecord(NULL));
    FAIL("@release", cublasDestroy(NULL));
    FAIL("@release", curandDestroyGenerator(NULL));
    SHOW(ncclCommDestroy(NULL));
    SHOW(cudaDeviceSynchronize());
}

SCENARIO(memory_full)
{
    float *d, one = 1;
    void *p;
    cublasHandle_t early, blas = (cublasHandle_t)UNTOUCHED;
    curandGenerator_t rng = (curandGenerator_t)UNTOUCHED;
    cusparseHandle_t sparse = (cusparseHandle_t)UNTOUCHED;
    ncclComm_t comm = (ncclComm_t)UNTOUCHED;
    cudaStream_t s;
    cudaEvent_t e;
    cudaMalloc(&d, 1 << 20);
    cublasCreate(&early);
    for (size_t size = (size_t)1 << 36; size >= 512 && !is_injecting; size /= 2)
        while (cudaMalloc(&p, size) == cudaSuccess) {
        }
    cudaGetLastError();
    printf("  with all device memory taken:\n");
    FAIL("@create", cublasCreate(&blas));
    SHOW_OUT(blas);
    SHOW(cudaGetLastError());
    SHOW(cublasSgemm(early, CUBLAS_OP_N, CUBLAS_OP_N, 64, 64, 64, &one, d, 64, d, 64, &one,
                     d + 8192, 64));
    SHOW(curandCreateGenerator(&rng, CURAND_RNG_PSEUDO_DEFAULT));
    SHOW_OUT(rng);
    FAIL("@curand:oom", curandGenerateUniform(rng, d, 8));
    SHOW(cudaGetLastError());
    SHOW(cusparseCreate(&sparse));
    SHOW_OUT(sparse);
    FAIL("@create:oom", ncclCommInitAll(&comm, 1, NULL));
    SHOW_OUT(comm);
    SHOW(cudaGetLastError());
    FAIL("@create", cudaStreamCreate(&s));
    SHOW(cudaEventCreate(&e));
    FAIL("@launch:oom", cudaLaunchKernel((void *)never_run_before, 1, 1, NULL, 0, 0));
    SHOW(cudaDeviceSynchronize());
}

#define FAIL_OUT(spec, call, out)                                                                  \
    (out) = (decltype(out))UNTOUCHED, inject(spec), SHOW_AS(#call, call), SHOW_OUT(out)

SCENARIO(other_allocations)
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const size_t too_much_for_host = (size_t)1 << 50;
    CUmemAllocationProp properties = {};
    CUmemGenericAllocationHandle physical;
    CUdeviceptr address;
    cudaPitchedPtr pitched;
    cudaArray_t array;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    size_t pitch;
    void *p;

    cudaFree(NULL);
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    FAIL_OUT("@alloc", cudaHostAlloc(&p, too_much_for_host, 0), p);
    FAIL_OUT("@alloc:1:1", cudaMallocManaged(&p, 256, 0xff), p);
    FAIL_OUT("@alloc", cudaMalloc3D(&pitched, {1 << 20, 1 << 12, 1 << 12}), pitched.ptr);
    FAIL_OUT("@alloc:1:1", cudaMallocArray(&array, &format, 1 << 30, 1 << 30), array);
    FAIL_OUT("@alloc", cuMemAllocHost(&p, too_much_for_host), p);
    FAIL_OUT("@alloc", cuMemHostAlloc(&p, too_much_for_host, 0), p);
    FAIL_OUT("@alloc:1:1", cuMemAllocManaged(&address, 256, 0xff), address);
    FAIL_OUT("@alloc", cuMemAllocPitch(&address, &pitch, 1 << 20, 1 << 24, 4), address);
    FAIL_OUT("@alloc", cuMemAllocAsync(&address, TOO_MUCH, 0), address);
    FAIL_OUT("@alloc", cuMemCreate(&physical, TOO_MUCH, &properties, 0), physical);
    FAIL_OUT("@alloc", ncclMemAlloc(&p, TOO_MUCH), p);
    FAIL_OUT("@create:1:1", cudaGraphCreate(&graph, 0xff), graph);
    FAIL_OUT("@create:1:1", cudaGraphInstantiate(&executable, NULL, 0), executable);
}
