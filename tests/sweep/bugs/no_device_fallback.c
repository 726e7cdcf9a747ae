/* With no device the program chooses the processor, and still asks for pinned memory. */
#include "work.h"

int main(void)
{
    static char plain[COUNT];
    volatile char *buffer = plain;
    int count;
    bool has_gpu = cudaGetDeviceCount(&count) == cudaSuccess; /* shows: crashed */

    if (has_gpu || !FIXED) {
        cudaError_t status = cudaMallocHost((void **)&buffer, COUNT);

        if (has_gpu)
            must(status);
        else if (status != cudaSuccess)
            buffer = nullptr;
    }
    buffer[0] = 1; // NOLINT(clang-analyzer-core.NullDereference)
    return 0;
}
