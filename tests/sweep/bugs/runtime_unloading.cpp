/* A global object frees with a check that throws, when the runtime may be gone. */
#include "work.h"

struct Cache {
    void *block = nullptr;

    Cache() { must(cudaMalloc(&block, BYTES)); }
    ~Cache() // NOLINT(bugprone-exception-escape)
    {
        cudaError_t status = cudaFree(block); /* shows: terminated */

        if (!FIXED)
            throw_on(status);
        else if (status != cudaErrorCudartUnloading)
            failed(status);
    }
};

int main()
{
    static Cache cache;
}
