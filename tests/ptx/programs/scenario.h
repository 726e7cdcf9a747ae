/* `PROGRAM NAME` runs one scenario, which exits with 1 at the first thing that is not as expected.
 */
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define SCENARIO(name) extern "C" void scenario_##name()

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: not %s\n", __LINE__, #condition), exit(1)))
#define CHECK(call) EXPECT((call) == cudaSuccess)

/* Zeroed memory that the host can read after finish(). */
template <typename T> T *shared_with_host(size_t count = 1)
{
    T *values;

    CHECK(cudaMallocManaged(&values, count * sizeof(T)));
    CHECK(cudaMemset(values, 0, count * sizeof(T)));
    CHECK(cudaDeviceSynchronize());
    return values;
}

inline void finish()
{
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}
