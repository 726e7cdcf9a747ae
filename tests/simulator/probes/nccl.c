#include "probe.h"

#include <nccl.h>

static ncclComm_t only_rank(void)
{
    ncclComm_t communicator = nullptr;

    ncclCommInitAll(&communicator, 1, nullptr);
    return communicator;
}

static int state_of(ncclComm_t communicator)
{
    ncclResult_t state = ncclSuccess;
    int error = ncclCommGetAsyncError(communicator, &state);

    return error ? -error : (int)state;
}

PROBE(nccl_starting)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    ncclComm_t pair[2] = {nullptr};
    ncclComm_t self = nullptr;
    ncclUniqueId id;
    int value = -1;

    SHOW(ncclGetUniqueId(nullptr));
    SHOW(ncclGetUniqueId(&id));
    SHOW(ncclCommInitRank(&self, 0, id, 0));
    SHOW(ncclCommInitAll(pair, 1, (int[]){99}));
    SHOW(ncclCommInitAll(pair, 2, (int[]){0, 0}));
    SHOW(ncclCommCount(nullptr, &value));
    SHOW(state_of(nullptr));
    SHOW(ncclCommAbort(nullptr));
    config.blocking = 0;
    SHOW(ncclCommInitRankConfig(&self, 1, id, 0, &config));
    while (state_of(self) == ncclInProgress)
        continue;
    SHOW_BOTH(ncclCommCount(self, &value), value);
    SHOW(ncclCommAbort(self));
    self = only_rank();
    SHOW_BOTH(ncclCommSplit(self, NCCL_SPLIT_NOCOLOR, 0, pair, nullptr), pair[0] == nullptr);
    SHOW(ncclCommSplit(self, 3, 0, pair, nullptr));
    SHOW_BOTH(ncclCommUserRank(pair[0], &value), value);
    SHOW(ncclCommDestroy(pair[0]));
    SHOW(ncclCommFinalize(self));
    SHOW(ncclCommFinalize(self));
    SHOW(ncclCommDestroy(self));
}

PROBE(nccl_in_capture)
{
    ncclComm_t self = only_rank();
    cudaStream_t stream = new_stream(0);
    int *device = device_bytes(64);
    cudaGraph_t graph = nullptr;

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(ncclBroadcast(device, device + 1, 1, ncclInt, 9, self, stream));
    SHOW(capture_status(stream));
    cudaStreamQuery(stream);
    SHOW(ncclBroadcast(device, device + 1, 1, ncclInt, 0, self, stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(ncclAllReduce(nullptr, device, 1, ncclInt, ncclSum, self, stream));
    SHOW(state_of(self));
    SHOW(ncclCommAbort(self));
}

PROBE(nccl_without_id)
{
    ncclComm_t self = nullptr;

    SHOW_BOTH(ncclCommInitRank(&self, 2, (ncclUniqueId){{0}}, 1), self == nullptr);
}

PROBE(nccl_operations)
{
    ncclComm_t self = only_rank();
    cudaStream_t stream = new_stream(0);
    int *device = device_bytes(64);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ncclRedOp_t scaled = ncclSum;
    void *handle = nullptr;
    int value = 7;

    cudaMemcpy(device, &value, 4, cudaMemcpyHostToDevice);
    SHOW(ncclAllReduce(device, device, 1, 99, ncclSum, self, stream));
    SHOW(ncclAllReduce(device, device, 1, ncclInt, 99, self, stream));
    SHOW(ncclAllReduce(device, device, 1, ncclInt, ncclSum, nullptr, stream));
    SHOW(ncclAllReduce(nullptr, nullptr, 0, ncclInt, ncclSum, self, stream));
    SHOW(ncclSend(device, 1, ncclInt, 1, self, stream));
    SHOW(ncclRedOpCreatePreMulSum(&scaled, &value, ncclInt, ncclScalarHostImmediate, self));
    SHOW_BOTH(ncclAllReduce(device, device + 1, 1, ncclInt, scaled, self, stream),
              device_int(device, 1));
    SHOW(ncclAllReduce(device, device + 1, 1, ncclFloat, scaled, self, stream));
    SHOW(ncclRedOpDestroy(scaled, self));
    SHOW(ncclRedOpDestroy(ncclSum, self));
    ncclGroupStart();
    ncclGroupStart();
    SHOW(ncclAllReduce(nullptr, nullptr, 0, 0, 0, nullptr, nullptr));
    SHOW(ncclGroupEnd());
    SHOW(ncclAllGather(device, device + 2, 1, ncclInt, self, stream));
    SHOW_BOTH(ncclGroupEnd(), device_int(device, 2));
    ncclGroupStart();
    ncclRecv(device + 3, 1, ncclInt, 0, self, stream);
    ncclSend(device, 1, ncclInt, 0, self, stream);
    SHOW_BOTH(ncclGroupEnd(), device_int(device, 3));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(ncclBroadcast(device, device + 4, 1, ncclInt, 0, self, stream));
    SHOW_BOTH(cudaStreamEndCapture(stream, &graph), device_int(device, 4));
    cudaGraphInstantiate(&executable, graph, 0);
    SHOW_BOTH(cudaGraphLaunch(executable, stream), device_int(device, 4));
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    SHOW(ncclCommRegister(self, device, 64, &handle));
    SHOW(ncclCommDeregister(self, handle));
    SHOW(ncclMemAlloc(&handle, (size_t)1 << 44));
    SHOW(ncclMemAlloc(&handle, 64));
    SHOW(ncclMemFree(handle));
    SHOW(ncclSend(device, 1, ncclInt, 0, self, stream));
    SHOW(state_of(self));
    SHOW(ncclCommAbort(self));
}
