/* Prints what a program sees after a fault that lasts. Its argument names the scenario. */
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SHOW(value) printf("%d ", (int)(value))

static atomic_int callback_status = -1, host_function_ran;

static void note_status(cudaStream_t, cudaError_t status, void *)
{
    callback_status = status;
}

static void note_run(void *)
{
    host_function_ran = 1;
}

/* An empty graph stands for a kernel, so that this file needs no nvcc. */
static void launch(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    cudaGraphCreate(&graph, 0);
    cudaGraphInstantiate(&executable, graph, 0);
    SHOW(cudaGraphLaunch(executable, stream));
}

static void queued(void)
{
    cudaStream_t stream, waiting;
    cudaEvent_t before, after;

    cudaStreamCreate(&stream);
    cudaStreamCreate(&waiting);
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaEventRecord(before, stream);
    launch(stream);
    SHOW(cudaLaunchHostFunc(stream, note_run, nullptr));
    SHOW(cudaStreamAddCallback(stream, note_status, nullptr, 0));
    SHOW(cudaEventRecord(after, stream));
    SHOW(cudaStreamWaitEvent(waiting, after, 0));
    while (callback_status < 0)
        usleep(1000);
    SHOW(callback_status);
    SHOW(host_function_ran);
    SHOW(cudaEventSynchronize(after));
    SHOW(cudaEventQuery(before));
    SHOW(cudaStreamSynchronize(waiting));
}

static void copies(void)
{
    char *device, *pinned, pageable = 1;

    cudaMalloc((void **)&device, 1);
    cudaMallocHost((void **)&pinned, 1);
    cudaMemset(device, 7, 1);
    *pinned = 1;
    launch(nullptr);
    SHOW(cudaMemcpyAsync(pinned, device, 1, cudaMemcpyDeviceToHost, nullptr));
    SHOW(cudaMemcpyAsync(&pageable, device, 1, cudaMemcpyDeviceToHost, nullptr));
    SHOW(*pinned);
}

static void start_runtime(void)
{
    int count = -7;
    size_t bytes;
    void *memory;
    cublasHandle_t blas;

    SHOW(cudaGetDeviceCount(&count));
    SHOW(count);
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaSetDevice(0));
    SHOW(cudaMalloc(&memory, 4));
    SHOW(cudaMemGetInfo(&bytes, &bytes));
    SHOW(cudaFree(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cublasCreate(&blas));
    SHOW(cudaRuntimeGetVersion(&count));
    SHOW(cudaDriverGetVersion(&count));
    SHOW(count > 0);
}

static void start_driver(void)
{
    const char *name = nullptr;
    int count;

    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(&count));
    SHOW(cuGetErrorName(CUDA_ERROR_NO_DEVICE, &name));
    SHOW(name != nullptr);
    SHOW(cudaGetDeviceCount(&count));
}

static void peers(void)
{
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceDisablePeerAccess(1));
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
}

static void registration(void)
{
    alignas(4096) static char page[4096];

    SHOW(cudaHostRegister(page, sizeof page, 0));
    SHOW(cudaHostUnregister(page));
}

static void kinds_of_memory(void)
{
    struct cudaChannelFormatDesc bytes = {.x = 8, .f = cudaChannelFormatKindUnsigned};
    cudaArray_t array;
    CUdeviceptr address;
    void *memory;

    SHOW(cudaMalloc(&memory, 8));
    SHOW(cudaMallocHost(&memory, 8));
    SHOW(cudaMallocAsync(&memory, 8, nullptr));
    SHOW(cuMemAlloc(&address, 8));
    SHOW(cudaMallocArray(&array, &bytes, 8, 8, 0));
    SHOW(cudaHostAlloc(&memory, 8, 0));
    SHOW(cudaMalloc(&memory, 0));
}

int main(int, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"queued", queued},         {"copies", copies}, {"runtime", start_runtime},
                     {"driver", start_driver},   {"peers", peers},   {"register", registration},
                     {"memory", kinds_of_memory}};

    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(words[1], scenarios[index].name) == 0)
            scenarios[index].run();
}
