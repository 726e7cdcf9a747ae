/* bench_api CALLS: fails each of CALLS allocations in turn with the C API's loop. */
#include <cuda_runtime.h>
#include <gpufault/inject.h>
#include <stdlib.h>

static bool allocate(long calls)
{
    void *memory;

    for (long call = 0; call < calls; call++)
        if (cudaMalloc(&memory, 256) != cudaSuccess || cudaFree(memory) != cudaSuccess)
            return cudaGetLastError() == cudaSuccess;
    return true;
}

int main(int argc, char **argv)
{
    long calls = argc == 2 ? strtol(argv[1], nullptr, 10) : 0, failures = 0;

    GF_FOR_EACH_FAULT ("cudaMalloc") {
        failures += !allocate(calls);
    }
    return calls > 0 && failures == calls ? EXIT_SUCCESS : EXIT_FAILURE;
}
