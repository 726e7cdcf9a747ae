#include "probe.h"

#include <dlfcn.h>
#include <semaphore.h>

static sem_t gate;

void *device_bytes(size_t size)
{
    void *address = nullptr;

    cudaMalloc(&address, size);
    cudaMemset(address, 0, size);
    cudaDeviceSynchronize();
    return address;
}

void *pinned_bytes(size_t size)
{
    void *address = nullptr;

    cudaMallocHost(&address, size);
    return memset(address, 0, size);
}

int device_int(const void *address, int index)
{
    int value = -1;

    cudaDeviceSynchronize();
    cudaMemcpy(&value, (const int *)address + index, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream = nullptr;

    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

cudaEvent_t new_event(void)
{
    cudaEvent_t event = nullptr;

    cudaEventCreate(&event);
    return event;
}

int capture_status(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    int error = cudaStreamIsCapturing(stream, &status);

    return error ? -error : (int)status;
}

static void wait_at_gate(void *)
{
    sem_wait(&gate);
}

void close_gate(cudaStream_t stream)
{
    cudaLaunchHostFunc(stream, wait_at_gate, nullptr);
}

void open_gate(void)
{
    sem_post(&gate);
}

int main(int count, char **words)
{
    char name[100];
    void (*probe)(void);

    snprintf(name, sizeof name, "probe_%s", count > 1 ? words[1] : "");
    probe = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    if (!probe)
        return 2;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    sem_init(&gate, 0, 0);
    probe();
    return 0;
}
