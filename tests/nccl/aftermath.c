/* nccl_aftermath SCENARIO blocking|non-blocking: prints each status that follows an NCCL fault. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nccl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHOW(call) printf("%d ", (int)(call))

static ncclComm_t communicator;
static cudaStream_t stream;
static float *numbers;

static ncclResult_t reduce(void)
{
    return ncclAllReduce(numbers, numbers + 1, 1, ncclFloat, ncclSum, communicator, stream);
}

static ncclResult_t settled(void)
{
    ncclResult_t state = ncclInProgress;

    while (state == ncclInProgress && ncclCommGetAsyncError(communicator, &state) == ncclSuccess)
        usleep(1000);
    return state;
}

static void start(int blocking)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    ncclUniqueId id;

    config.blocking = blocking;
    ncclGetUniqueId(&id);
    ncclCommInitRankConfig(&communicator, 1, id, 0, &config);
    if (settled() || cudaMalloc((void **)&numbers, 8) ||
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking))
        exit(2);
}

static void set_flag(void *flag)
{
    *(atomic_int *)flag = 1;
}

static void dependants(void)
{
    static atomic_int has_run;
    cudaStream_t waiting, other;
    cudaEvent_t before, after;

    cudaStreamCreateWithFlags(&waiting, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaEventRecord(before, stream);
    SHOW(reduce());
    cudaEventRecord(after, stream);
    cudaStreamWaitEvent(waiting, after, 0);
    cudaLaunchHostFunc(waiting, set_flag, (void *)&has_run);
    SHOW(cudaEventSynchronize(before));
    SHOW(cudaMemsetAsync(numbers, 0, 8, other) || cudaStreamSynchronize(other));
    usleep(50000);
    SHOW(cudaEventQuery(after));
    SHOW(cudaStreamQuery(waiting));
    SHOW(has_run);
    SHOW(ncclCommAbort(communicator));
    SHOW(cudaStreamSynchronize(waiting));
    SHOW(has_run);
}

static void in_graph(void)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(reduce());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaGraphInstantiate(&runnable, graph, 0) || cudaGraphLaunch(runnable, stream));
    usleep(100000);
    SHOW(cudaStreamQuery(stream));
    SHOW(ncclCommAbort(communicator));
    SHOW(cudaStreamSynchronize(stream));
}

static void abandoned(void)
{
    SHOW(reduce());
    SHOW(settled());
}

/* For a function that an older NCCL lacks. */
static void *needed(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);

    if (!function)
        exit(77);
    return function;
}

static void revoked(void)
{
    /* First, since a run whose rule never fired is a failure and cannot be skipped. */
    abandoned();

    ncclResult_t (*revoke_it)(ncclComm_t, int) = needed("ncclCommRevoke");

    SHOW(revoke_it(communicator, 0));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(settled());
    SHOW(reduce());
    SHOW(revoke_it(communicator, 0));
    SHOW(ncclCommDestroy(communicator));
}

static void configured(void)
{
    ncclResult_t (*reduce_with)(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t,
                                ncclComm_t, cudaStream_t, const void *) =
        needed("ncclAllReduceConfig");
    float value = 7;

    cudaMemcpy(numbers, &value, sizeof value, cudaMemcpyHostToDevice);
    SHOW(reduce_with(numbers, numbers + 1, 1, ncclFloat, ncclSum, communicator, stream, nullptr));
    cudaStreamSynchronize(stream);
    cudaMemcpy(&value, numbers + 1, sizeof value, cudaMemcpyDeviceToHost);
    SHOW(value);
}

static void twice(void)
{
    abandoned();
    abandoned();
    SHOW(ncclCommAbort(communicator));
}

static void bad_root(void)
{
    SHOW(ncclBroadcast(numbers, numbers, 1, ncclFloat, 9, communicator, stream));
    SHOW(settled());
    abandoned();
    SHOW(ncclCommAbort(communicator));
}

static void grouped(void)
{
    ncclGroupStart();
    SHOW(ncclSend(numbers, 1, ncclFloat, 0, communicator, stream));
    SHOW(ncclRecv(numbers + 1, 1, ncclFloat, 0, communicator, stream));
    SHOW(ncclGroupEnd());
    SHOW(settled());
    puts(ncclGetLastError(communicator));
    ncclCommAbort(communicator);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"dependants", dependants}, {"in_graph", in_graph},
                     {"abandoned", abandoned},   {"revoked", revoked},
                     {"configured", configured}, {"twice", twice},
                     {"bad_root", bad_root},     {"grouped", grouped}};

    alarm(30);
    for (size_t index = 0; count == 3 && index < sizeof scenarios / sizeof *scenarios; index++) {
        if (strcmp(words[1], scenarios[index].name) == 0) {
            start(strcmp(words[2], "blocking") == 0);
            scenarios[index].run();
            return 0;
        }
    }
    return 2;
}
