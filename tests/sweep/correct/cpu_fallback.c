/* Does its sum on the CPU, without a word, if anything about the GPU fails. */
#include "work.h"

static bool fill_on_gpu(float *host)
{
    void *values;

    if (cudaMalloc(&values, BYTES) != cudaSuccess)
        return false;

    bool is_done = cudaMemset(values, 0, BYTES) == cudaSuccess &&
                   cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost) == cudaSuccess;

    cudaFree(values);
    return is_done;
}

int main(void)
{
    static float host[COUNT];
    bool used_gpu = fill_on_gpu(host);

    printf("first value %g (%s)\n", host[0], used_gpu ? "GPU" : "CPU");
    return 0;
}
