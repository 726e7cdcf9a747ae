/* The error path resets the device, and then a destructor frees. */
#include "work.h"

struct Buffer {
    void *data = nullptr;

    Buffer() { must(cudaMalloc(&data, BYTES)); }
    ~Buffer() { cudaFree(data); }
};

int main()
{
    Buffer buffer;

    if (failed(cudaMemset(buffer.data, 0, BYTES))) { /* shows: bad-handle */
        if (!FIXED)
            cudaDeviceReset();
        return 1;
    }
    return 0;
}
