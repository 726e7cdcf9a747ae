/* The toolkit's libraries of device code: Thrust, CUB beneath it, and cuRAND's device API. */
#include "scenario.h"

#include <algorithm>
#include <curand_kernel.h>
#include <numeric>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

SCENARIO(sort_and_scan)
{
    constexpr int COUNT = 50000;
    unsigned *values = shared_with_host<unsigned>(COUNT);

    for (unsigned index = 0; index < COUNT; index++)
        values[index] = index * 2654435761U;

    std::vector<unsigned> expected(values, values + COUNT);

    std::sort(expected.begin(), expected.end());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    thrust::sort(thrust::device, values, values + COUNT);
    thrust::inclusive_scan(thrust::device, values, values + COUNT, values);
    finish();
    EXPECT(std::equal(expected.begin(), expected.end(), values));
}

__global__ void draw(uint4 *first, float *moments)
{
    curandStatePhilox4_32_10_t philox;
    curandState xorwow;

    curand_init(0, 0, 0, &philox);
    *first = curand4(&philox);
    curand_init(1, threadIdx.x, 0, &xorwow);
    for (int round = 0; round < 100; round++) {
        float value = curand_normal(&xorwow);

        atomicAdd(&moments[0], value / 12800);
        atomicAdd(&moments[1], value * value / 12800);
    }
}

SCENARIO(random_numbers)
{
    uint4 *first = shared_with_host<uint4>();
    float *moments = shared_with_host<float>(2);

    draw<<<1, 128>>>(first, moments);
    finish();
    /* Philox's published answer for a key and a counter of zeros. */
    EXPECT(first->x == 0x6627e8d5 && first->w == 0x9b00dbd8);
    EXPECT(fabsf(moments[0]) < 0.05F && fabsf(moments[1] - 1) < 0.05F);
}
