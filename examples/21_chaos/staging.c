/* Sends batches to the device through a staging buffer.
 *
 * When pinned memory runs out, the buffer falls back to managed memory. Nobody checks the
 * fallback, so any one failure is handled, and it takes two together to crash:
 *
 *     gpufault chaos -- ./staging
 *
 * Built with -DFIXED, it checks. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int BATCHES = 20;
constexpr int BATCH_BYTES = 1 << 16;

struct buffer {
    void *bytes;
    bool is_pinned;
};

static void check(cudaError_t status, const char *what)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "staging: cannot %s: %s\n", what, cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

static struct buffer buffer_new(void)
{
    struct buffer buffer = {nullptr, true};

    if (cudaMallocHost(&buffer.bytes, BATCH_BYTES) == cudaSuccess)
        return buffer;
    cudaGetLastError();
    buffer.is_pinned = false;
#ifdef FIXED
    check(cudaMallocManaged(&buffer.bytes, BATCH_BYTES, cudaMemAttachGlobal), "get a buffer");
#else
    cudaMallocManaged(&buffer.bytes, BATCH_BYTES, cudaMemAttachGlobal);
#endif
    return buffer;
}

int main(void)
{
    void *device;

    check(cudaMalloc(&device, BATCH_BYTES), "get device memory");
    for (int batch = 0; batch < BATCHES; batch++) {
        struct buffer buffer = buffer_new();

        memset(buffer.bytes, batch, BATCH_BYTES);
        check(cudaMemcpy(device, buffer.bytes, BATCH_BYTES, cudaMemcpyDefault), "send a batch");
        check(buffer.is_pinned ? cudaFreeHost(buffer.bytes) : cudaFree(buffer.bytes),
              "free a buffer");
    }
    check(cudaFree(device), "free device memory");
    printf("sent %d batches\n", BATCHES);
    return EXIT_SUCCESS;
}
