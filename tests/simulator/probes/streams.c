#include "probe.h"

#include <cuda_profiler_api.h>

PROBE(devices)
{
    struct cudaDeviceProp properties;
    unsigned flags = 0;
    size_t limit = 0;
    int value = 0;
    char bus[16];

    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaGetDevice(nullptr));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, 9999, 0));
    SHOW_BOTH(cudaGetDeviceProperties(&properties, 0), properties.maxThreadsDim[2]);
    SHOW(properties.sharedMemPerBlockOptin);
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    SHOW_BOTH(cudaDeviceGetByPCIBusId(&value, bus), value);
    SHOW_BOTH(cudaDeviceCanAccessPeer(&value, 0, 0), value);
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(99, 0));
    SHOW_BOTH(cudaGetDeviceFlags(&flags), flags);
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW_BOTH(cudaGetDeviceFlags(&flags), flags);
    SHOW(cudaSetDeviceFlags(0x10000));
    SHOW_BOTH(cudaDeviceGetLimit(&limit, cudaLimitStackSize), limit);
    SHOW_BOTH(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize), limit);
    SHOW(cudaDeviceGetLimit(&limit, 99));
    SHOW_BOTH(cudaDeviceGetStreamPriorityRange(nullptr, &value), value);
    SHOW(cudaProfilerStart());
    SHOW(cudaProfilerStop());
}

PROBE(launches)
{
    const dim3 one = {1, 1, 1};
    struct cudaFuncAttributes attributes;
    const char *name = "";
    int blocks = 0;

    SHOW(cudaLaunchKernel(nullptr, one, one, nullptr, 0, nullptr));
    SHOW(cudaLaunchKernel(empty_kernel, one, (dim3){1, 1, 65}, nullptr, 0, nullptr));
    SHOW(cudaLaunchKernel(empty_kernel, one, (dim3){33, 32, 1}, nullptr, 0, nullptr));
    SHOW(cudaLaunchKernel(empty_kernel, (dim3){1, 65536, 1}, one, nullptr, 0, nullptr));
    SHOW(cudaLaunchKernel(empty_kernel, one, one, nullptr, 49153, nullptr));
    SHOW_BOTH((launch_empty(1, 2048, 0, nullptr), 0), cudaGetLastError());
    SHOW_BOTH((launch_empty(1, 1024, 49152, nullptr), 0), cudaGetLastError());
    SHOW(cudaFuncSetAttribute(empty_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, MIB));
    SHOW(cudaFuncSetAttribute(empty_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    SHOW(cudaLaunchKernel(empty_kernel, one, one, nullptr, 100000, nullptr));
    SHOW(cudaLaunchCooperativeKernel(empty_kernel, one, one, nullptr, 0, nullptr));
    SHOW(cudaLaunchCooperativeKernel(empty_kernel, (dim3){100000, 1, 1}, one, nullptr, 0, nullptr));
    SHOW(cudaLaunchKernelExC(&(cudaLaunchConfig_t){.gridDim = one, .blockDim = one}, empty_kernel,
                             nullptr));
    SHOW(cudaLaunchKernelExC(&(cudaLaunchConfig_t){.gridDim = one}, empty_kernel, nullptr));
    SHOW_BOTH(cudaFuncGetAttributes(&attributes, empty_kernel), attributes.maxThreadsPerBlock);
    SHOW(attributes.ptxVersion);
    SHOW(attributes.maxDynamicSharedSizeBytes);
    SHOW(cudaFuncGetAttributes(&attributes, nullptr));
    SHOW_BOTH(cudaFuncGetName(&name, empty_kernel), strcmp(name, "_Z5emptyv"));
    SHOW_BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel, 1, 0), blocks);
    SHOW_BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel, 256, 0), blocks);
    SHOW_BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel, 64, 40000),
              blocks);
    SHOW_BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel, 2048, 0),
              blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel, 0, 0));
    SHOW(cudaDeviceSynchronize());
}

PROBE(events)
{
    cudaStream_t stream = nullptr;
    cudaEvent_t start = new_event();
    cudaEvent_t end = new_event();
    cudaEvent_t untimed = nullptr;
    float ms = -1;
    int priority = 0;

    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    SHOW_BOTH(cudaStreamGetPriority(stream, &priority), priority);
    SHOW(cudaStreamDestroy(cudaStreamLegacy));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventInterprocess));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(stream, start, 0));
    SHOW(cudaStreamWaitEvent(stream, nullptr, 0));
    SHOW(cudaEventElapsedTime(&ms, start, end));
    SHOW(cudaEventRecord(start, stream));
    SHOW(cudaEventRecord(untimed, stream));
    close_gate(stream);
    SHOW(cudaEventRecord(end, stream));
    SHOW(cudaGetLastError());
    SHOW(cudaEventQuery(end));
    SHOW(cudaEventElapsedTime(&ms, start, end));
    SHOW(cudaGetLastError());
    open_gate();
    SHOW(cudaEventSynchronize(end));
    SHOW_BOTH(cudaEventElapsedTime(&ms, start, end), ms > 0);
    SHOW(cudaEventElapsedTime(&ms, start, untimed));
    SHOW(cudaEventElapsedTime(nullptr, start, end));
    SHOW(cudaEventQuery(nullptr));
}

PROBE(ordering)
{
    cudaStream_t held = new_stream(0);
    cudaStream_t follower = new_stream(cudaStreamNonBlocking);
    cudaStream_t free_running = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event = new_event();
    int *device = device_bytes(4);
    int *pinned = pinned_bytes(4);
    int value = 5;

    close_gate(held);
    SHOW(cudaMemcpyAsync(device, &value, 4, cudaMemcpyHostToDevice, held));
    value = 6;
    SHOW(cudaEventRecord(event, held));
    SHOW(cudaStreamWaitEvent(follower, event, 0));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, follower));
    SHOW(cudaStreamQuery(held));
    SHOW(cudaStreamQuery(follower));
    SHOW(cudaStreamQuery(nullptr));
    SHOW(cudaStreamSynchronize(free_running));
    SHOW(cudaStreamSynchronize(cudaStreamPerThread));
    SHOW_BOTH(cudaStreamDestroy(held), *pinned);
    open_gate();
    SHOW_BOTH(cudaStreamSynchronize(follower), *pinned);
    SHOW(cudaStreamQuery(nullptr));
}

static void call_cuda(cudaStream_t stream, cudaError_t status, void *unused)
{
    void *address = unused;
    int device = 0;

    SHOW(status);
    SHOW(cudaMalloc(&address, 4));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaGetDevice(&device));
}

PROBE(callbacks)
{
    cudaStream_t stream = new_stream(0);

    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
    SHOW(cudaStreamAddCallback(stream, call_cuda, nullptr, 1));
    cudaStreamAddCallback(stream, call_cuda, nullptr, 0);
    SHOW(cudaStreamSynchronize(stream));
}
