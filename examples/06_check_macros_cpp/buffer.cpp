/* Check macros in C++: fall back when memory runs out, and give up when the context is lost.
 *
 *     gpufault run --spec cudaMalloc:1:oom -- ./buffer
 *     gpufault run --spec cudaDeviceSynchronize:1:fatal -- ./buffer
 */
#include <cuda_runtime_api.h>
#include <gpufault/check.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

struct release {
    /* A deleter must not throw. */
    void operator()(void *memory) const noexcept { GF_CHECK_LOG(cudaFree(memory)); }
};

using buffer = std::unique_ptr<void, release>;

static buffer allocate(size_t size)
{
    void *memory = nullptr;

    try {
        GF_CHECK_THROW(cudaMalloc(&memory, size));
    } catch (const gf::out_of_memory &) {
        std::puts("falling back to managed memory");
        GF_CHECK_THROW(cudaMallocManaged(&memory, size, cudaMemAttachGlobal));
    }
    return buffer(memory);
}

int main()
{
    const size_t size = 1 << 20;
    const int rank = 0;

    try {
        const buffer weights = allocate(size);

        GF_CHECK_THROW(cudaMemset(weights.get(), 0, size));
        GF_CHECK_THROW_WITH(gf::context().rank(rank).description("clearing the weights"),
                            cudaDeviceSynchronize());
    } catch (const gf::context_lost &error) {
        std::printf("rank %d must restart\n", error.failure().context.rank);
        return 2;
    } catch (const std::exception &error) {
        std::printf("giving up: %s\n", error.what());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
