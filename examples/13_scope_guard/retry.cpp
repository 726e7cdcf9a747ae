/* The C++ scope guard with no framework. A scope in which the fault never fires, or that leaks,
 * ends the process with status 125. */
#include <cuda_runtime_api.h>
#include <gpufault/fault_scope.h>

#include <cstdlib>

/* The code under test: halves its request until it fits, and returns the size that it could get. */
static size_t largest_block(size_t wanted)
{
    for (size_t size = wanted; size > 0; size /= 2) {
        void *memory = nullptr;

        if (cudaMalloc(&memory, size) == cudaSuccess)
            return cudaFree(memory) == cudaSuccess ? size : 0;
        /* Or the scope would report the handled error as left unread. */
        cudaGetLastError();
    }
    return 0;
}

int main()
{
    const gf::fault_scope faults("cudaMalloc:*:oom:size>=2MiB");

    return largest_block(8 << 20) == 1 << 20 ? EXIT_SUCCESS : EXIT_FAILURE;
}
