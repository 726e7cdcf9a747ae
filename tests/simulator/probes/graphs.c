#include "probe.h"

#include <pthread.h>

static cudaStream_t stream;
static cudaGraph_t graph;

static void begin(enum cudaStreamCaptureMode mode)
{
    if (!stream)
        stream = new_stream(0);
    cudaStreamBeginCapture(stream, mode);
}

static int end(void)
{
    return cudaStreamEndCapture(stream, &graph);
}

/* Shows a call made during a capture, and how that capture then ends. */
#define SHOW_CAPTURED(call) (begin(cudaStreamCaptureModeGlobal), SHOW_BOTH(call, end()))

static void count_up(void *counter)
{
    ++*(int *)counter;
}

static void ignore(cudaStream_t from, cudaError_t status, void *data)
{
    (void)from, (void)status, (void)data;
}

PROBE(capture_refusals)
{
    cudaStream_t other = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event = new_event();
    int *device = device_bytes(8);
    int *pinned = pinned_bytes(8);
    void *address = nullptr;
    size_t size = 0;
    int value = 0;

    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(other, 7));
    SHOW(cudaStreamEndCapture(other, &graph));
    SHOW_CAPTURED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW_CAPTURED(cudaStreamQuery(stream));
    SHOW_CAPTURED(cudaStreamQuery(other));
    SHOW_CAPTURED(cudaStreamSynchronize(other));
    SHOW_CAPTURED(cudaStreamSynchronize(nullptr));
    SHOW_CAPTURED(cudaFree(nullptr));
    SHOW_CAPTURED(cudaFree(device));
    SHOW_CAPTURED(cudaFreeHost(pinned));
    SHOW_CAPTURED(cudaMallocHost(&address, 4));
    SHOW_CAPTURED(cudaMallocManaged(&address, 4, cudaMemAttachGlobal));
    SHOW_CAPTURED(cudaMallocAsync(&address, 4, other));
    SHOW_CAPTURED(cudaMemGetInfo(&size, &size));
    SHOW_CAPTURED(cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost));
    SHOW_CAPTURED(cudaMemset(device, 0, 4));
    SHOW_CAPTURED(capture_status(nullptr));
    SHOW_CAPTURED(cudaMemcpyAsync(&value, device, 4, cudaMemcpyDeviceToHost, stream));
    SHOW_CAPTURED(cudaMemcpyAsync(nullptr, device, 4, cudaMemcpyDeviceToHost, stream));
    SHOW_CAPTURED(cudaMemsetAsync(device, 0, MIB, stream));
    SHOW_CAPTURED(cudaMallocAsync(&address, (size_t)1 << 44, stream));
    SHOW_CAPTURED(cudaFreeAsync(device, stream));
    SHOW_CAPTURED(cudaEventRecord(nullptr, stream));
    SHOW_CAPTURED(cudaStreamAddCallback(stream, ignore, nullptr, 0));
    SHOW_CAPTURED(cudaStreamWaitEvent(stream, event, 0));
    SHOW(cudaEventRecord(event, other));
    SHOW_CAPTURED(cudaEventQuery(event));
    SHOW_CAPTURED(cudaEventSynchronize(event));
    SHOW_CAPTURED(cudaStreamWaitEvent(stream, event, 0));
    SHOW_CAPTURED((cudaEventRecord(event, stream), cudaEventQuery(event)));
    SHOW(cudaEventQuery(event));
    SHOW(cudaStreamWaitEvent(other, event, 0));
}

PROBE(capture_neighbours)
{
    int *device = device_bytes(8);
    cudaEvent_t event = new_event();
    static char plain[4096];
    void *address = nullptr;
    cudaArray_t array = nullptr;
    float ms = 0;

    stream = new_stream(cudaStreamNonBlocking);
    cudaEventRecord(event, nullptr);
    cudaDeviceSynchronize();
    SHOW_CAPTURED(cudaMemcpy(plain, device, 4, cudaMemcpyDeviceToHost));
    SHOW_CAPTURED(cudaMemset(device, 0, 4));
    SHOW_CAPTURED((launch_empty(1, 1, 0, nullptr), capture_status(nullptr)));
    SHOW_CAPTURED(cudaStreamDestroy(new_stream(0)));
    SHOW_CAPTURED(cudaEventDestroy(new_event()));
    SHOW_CAPTURED(cudaEventElapsedTime(&ms, event, event));
    SHOW_CAPTURED(cudaHostRegister(plain, sizeof plain, 0));
    SHOW_CAPTURED(cudaHostUnregister(plain));
    SHOW_CAPTURED(cudaFreeHost(nullptr));
    SHOW_CAPTURED(cudaMalloc(&address, 0));
    SHOW_CAPTURED(cudaMallocArray(&array, &(struct cudaChannelFormatDesc){.x = 8}, 4, 4, 0));
    SHOW_CAPTURED(cudaFreeAsync(device, nullptr));
    SHOW_CAPTURED(cudaSetDevice(0));
    SHOW_CAPTURED(cudaLaunchHostFunc(stream, nullptr, nullptr));
    SHOW_CAPTURED(cudaStreamWaitEvent(stream, nullptr, 0));
    SHOW_CAPTURED(cudaGraphLaunch(nullptr, stream));
    SHOW_CAPTURED(cudaLaunchKernel(nullptr, (dim3){1, 1, 1}, (dim3){1, 1, 1}, nullptr, 0, stream));
    SHOW_CAPTURED((cudaStreamQuery(stream), cudaEventRecord(event, stream)));
    SHOW_CAPTURED((cudaStreamQuery(stream), cudaMallocAsync(&address, 4, stream)));
    begin(cudaStreamCaptureModeGlobal);
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaMalloc(&address, 4));
}

PROBE(graph_memory)
{
    cudaGraphExec_t executable = nullptr;
    void *address = nullptr;

    begin(cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&address, 4, stream);
    cudaMemsetAsync(address, 1, 4, stream);
    SHOW(end());
    SHOW(cudaFree(address));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW_BOTH(cudaGraphLaunch(executable, stream), device_int(address, 0));
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW(cudaFree(address));
    SHOW(cudaFree(address));
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW(cudaFreeAsync(address, stream));
    SHOW(cudaGraphExecDestroy(executable));
    SHOW(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW(cudaDeviceSynchronize());
}

static void *allocate(void *unused)
{
    SHOW(cudaMalloc(&unused, 4));
    return nullptr;
}

static void *end_capture(void *unused)
{
    SHOW(end());
    return unused;
}

static void on_another_thread(void *(*body)(void *))
{
    pthread_t thread;

    pthread_create(&thread, nullptr, body, nullptr);
    pthread_join(thread, nullptr);
}

PROBE(capture_modes)
{
    enum cudaStreamCaptureMode relaxed = cudaStreamCaptureModeRelaxed;

    for (int mode = cudaStreamCaptureModeGlobal; mode <= cudaStreamCaptureModeRelaxed; mode++) {
        SHOW(mode);
        begin(mode);
        allocate(nullptr);
        SHOW(end());
        begin(mode);
        on_another_thread(allocate);
        SHOW(end());
        begin(mode);
        on_another_thread(end_capture);
        SHOW(capture_status(stream));
        end();
    }
    SHOW_BOTH(cudaThreadExchangeStreamCaptureMode(&relaxed), relaxed);
    begin(cudaStreamCaptureModeGlobal);
    allocate(nullptr);
    SHOW(end());
}

static long long node_count(cudaGraph_t of)
{
    size_t count = 0;
    int error = cudaGraphGetNodes(of, nullptr, &count);

    return error ? -error : (long long)count;
}

static void branch_to(cudaStream_t other, cudaEvent_t event)
{
    begin(cudaStreamCaptureModeGlobal);
    launch_empty(1, 1, 0, stream);
    cudaEventRecord(event, stream);
    SHOW_BOTH(cudaStreamWaitEvent(other, event, 0), capture_status(other));
    launch_empty(1, 1, 0, other);
}

PROBE(capture_branches)
{
    cudaStream_t other = new_stream(0);
    cudaEvent_t event = new_event();

    branch_to(other, event);
    SHOW_BOTH(end(), capture_status(other));
    branch_to(other, event);
    SHOW(cudaStreamEndCapture(other, &graph));
    SHOW(end());
    branch_to(other, event);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(stream, event, 0);
    SHOW_BOTH(end(), node_count(graph));
    SHOW(capture_status(other));
}

PROBE(graph_replay)
{
    int *device = device_bytes(4);
    int *pinned = pinned_bytes(4);
    cudaGraphExecUpdateResultInfo update;
    cudaGraphExec_t executable = nullptr;
    void *scratch = nullptr;

    for (int round = 0; round < 2; round++) {
        begin(cudaStreamCaptureModeGlobal);
        cudaLaunchHostFunc(stream, count_up, pinned);
        cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice, stream);
        SHOW_BOTH(end(), node_count(graph));
        if (round == 0)
            SHOW(cudaGraphInstantiate(&executable, graph, 0));
        SHOW_BOTH(cudaGraphExecUpdate(executable, graph, &update), update.result);
        SHOW_BOTH(cudaGraphDestroy(graph), device_int(device, 0));
        SHOW_BOTH(cudaGraphLaunch(executable, stream), device_int(device, 0));
    }
    SHOW_CAPTURED(cudaGraphLaunch(executable, stream));
    begin(cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, 4, stream);
    cudaMemsetAsync(scratch, 1, 4, stream);
    cudaMemcpyAsync(device, scratch, 4, cudaMemcpyDeviceToDevice, stream);
    cudaFreeAsync(scratch, stream);
    SHOW_BOTH(end(), node_count(graph));
    SHOW_BOTH(cudaGraphExecUpdate(executable, graph, &update), update.result);
    SHOW(cudaGraphExecDestroy(executable));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(cudaGraphLaunch(executable, stream));
    SHOW_BOTH(cudaGraphLaunch(executable, stream), device_int(device, 0));
    SHOW(cudaGraphLaunch(nullptr, stream));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphDestroy(nullptr));
    SHOW(cudaGraphInstantiate(&executable, nullptr, 0));
}

static int add_edge(cudaGraphNode_t from, cudaGraphNode_t to)
{
    return cuGraphAddDependencies(graph, &from, &to, nullptr, 1);
}

PROBE(graph_building)
{
    int *device = device_bytes(8);
    struct cudaMemsetParams fill = {device, 0, 7, 4, 1, 1};
    struct cudaKernelNodeParams kernel = {
        (void *)empty_kernel, {1, 1, 1}, {1, 1, 1}, 0, nullptr, nullptr};
    cudaGraphNode_t copy = nullptr;
    cudaGraphNode_t set = nullptr;
    cudaGraphNode_t last = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaGraph_t outer = nullptr;
    size_t roots = 0;

    SHOW(cudaGraphCreate(&graph, 1));
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, device + 1, device, 4,
                                  cudaMemcpyDefault));
    SHOW(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
    SHOW(cudaGraphAddKernelNode(&last, graph, &copy, 1, &kernel));
    SHOW(add_edge(set, copy));
    SHOW(add_edge(set, copy));
    SHOW_BOTH(cudaGraphGetRootNodes(graph, nullptr, &roots), roots);
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW_BOTH(cudaGraphLaunch(executable, nullptr), device_int(device, 1));
    fill.value = 8;
    SHOW(cudaGraphExecMemsetNodeSetParams(executable, set, &fill));
    SHOW_BOTH(cudaGraphLaunch(executable, nullptr), device_int(device, 1));
    SHOW(cudaGraphMemsetNodeSetParams(copy, &fill));
    SHOW(cudaGraphClone(&outer, graph));
    SHOW(cudaGraphAddEmptyNode(&last, outer, &set, 1));
    SHOW_BOTH(cudaGraphAddChildGraphNode(&last, outer, nullptr, 0, graph), node_count(outer));
    SHOW(cudaGraphInstantiate(&executable, outer, 0));
    SHOW_BOTH(cudaGraphLaunch(executable, nullptr), device_int(device, 1));
    kernel.blockDim.x = 4096;
    SHOW(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &kernel));
    SHOW(add_edge(copy, set));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW_BOTH(cudaGraphDestroyNode(set), node_count(graph));
}
