/* A library's function that throws is inlined into one of its own that is noexcept. */
#include "work.h"

namespace thrust
{

[[gnu::always_inline]] inline void insist(cudaError_t status)
{
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

[[gnu::noinline]] void deallocate(void *values) noexcept // NOLINT(bugprone-exception-escape)
{
    insist(cudaFree(values));
}

} // namespace thrust

int main() // NOLINT(bugprone-exception-escape)
{
    void *values = nullptr;

    must(cudaMalloc(&values, BYTES));
    thrust::deallocate(values);
}
