/* Runs the scenario that its argument names on a one-rank communicator, and prints each status. */
#include <cuda_runtime_api.h>
#include <nccl.h>
#include <pthread.h>
#include <stdio.h>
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

static void show_async_error(void)
{
    ncclResult_t error = ncclSuccess;

    SHOW(ncclCommGetAsyncError(communicator, &error));
    SHOW(error);
}

static void *abort_soon(void *unused)
{
    usleep(300000);
    printf("abort ");
    ncclCommAbort(communicator);
    return unused;
}

static void poll_then_abort(void)
{
    SHOW(reduce());
    SHOW(cudaStreamQuery(stream));
    show_async_error();
    SHOW(reduce());
    SHOW(ncclCommAbort(communicator));
    SHOW(cudaStreamSynchronize(stream));
}

static void wait_until_aborted(void)
{
    pthread_t thread;

    pthread_create(&thread, nullptr, abort_soon, nullptr);
    SHOW(reduce());
    SHOW(cudaStreamSynchronize(stream));
    pthread_join(thread, nullptr);
}

static void reduce_and_read(void)
{
    float values[2] = {7, 0};

    cudaMemcpy(numbers, values, sizeof values, cudaMemcpyHostToDevice);
    SHOW(reduce());
    show_async_error();
    cudaStreamSynchronize(stream);
    cudaMemcpy(values, numbers, sizeof values, cudaMemcpyDeviceToHost);
    SHOW(values[1]);
}

int main(int argc, char **argv)
{
    if (argc != 2 || cudaMalloc((void **)&numbers, 8) || cudaStreamCreate(&stream) ||
        ncclCommInitAll(&communicator, 1, nullptr))
        return 2;
    if (strcmp(argv[1], "poll") == 0)
        poll_then_abort();
    else if (strcmp(argv[1], "wait") == 0)
        wait_until_aborted();
    else
        reduce_and_read();
    return 0;
}
