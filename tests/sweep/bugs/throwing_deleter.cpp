/* A deleter throws inside the library's noexcept code, whichever call lost the context. */
#include "work.h"

#include <memory>

[[gnu::noinline]] void release(void *values)
{
#if FIXED
    failed(cudaFree(values));
#else
    throw_on(cudaFree(values)); /* shows: terminated */
#endif
}

int main()
{
    try {
        void *values;

        throw_on(cudaMalloc(&values, BYTES));

        std::shared_ptr<void> owner(values, release);

        throw_on(cudaMemset(values, 0, BYTES));
        throw_on(cudaDeviceSynchronize());
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
