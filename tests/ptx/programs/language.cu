/* Correct kernels, for each part of the language. */
#include "scenario.h"

#include <cooperative_groups.h>
#include <mma.h>

__host__ __device__ static int collatz_steps(unsigned value)
{
    int steps = 0;

    for (; value > 1; steps++)
        if (value % 2)
            value = 3 * value + 1;
        else
            value /= 2;
    return steps;
}

__global__ void diverge(int *steps)
{
    steps[threadIdx.x] = collatz_steps(threadIdx.x);
    __syncthreads();
    if (threadIdx.x == 0)
        steps[0] = steps[99];
}

SCENARIO(divergence)
{
    int *steps = shared_with_host<int>(100);

    diverge<<<1, 100>>>(steps);
    finish();
    for (int index = 0; index < 100; index++)
        EXPECT(steps[index] == collatz_steps(index ? index : 99));
}

__host__ __device__ __noinline__ static int fibonacci(int index)
{
    return index < 2 ? index : fibonacci(index - 1) + fibonacci(index - 2);
}

__device__ static int negated(int value)
{
    return -value;
}

__device__ int (*functions[])(int) = {fibonacci, negated};

__global__ void call_through_pointers(int *results)
{
    results[threadIdx.x] = functions[threadIdx.x % 2](threadIdx.x % 13);
}

SCENARIO(recursion_and_function_pointers)
{
    int *results = shared_with_host<int>(40);

    call_through_pointers<<<1, 40>>>(results);
    finish();
    for (int index = 0; index < 40; index++)
        EXPECT(results[index] == (index % 2 ? -(index % 13) : fibonacci(index % 13)));
}

__constant__ int weights[] = {1, 10, 100};
__device__ int total = 5;
__managed__ int bonus = 7;

__global__ void weigh()
{
    int local[3];

    for (int index = 0; index < 3; index++)
        local[(index + threadIdx.x) % 3] = weights[index];
    atomicAdd(&total, local[threadIdx.x] + bonus);
}

SCENARIO(variables)
{
    int value = 2;

    CHECK(cudaMemcpyToSymbol(weights, &value, sizeof value));
    bonus++;
    weigh<<<1, 3>>>();
    CHECK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 5 + 3 * (2 + 8));
}

__global__ void use_heap(int *sum)
{
    int *volatile own = static_cast<int *>(malloc(sizeof(int)));

    *own = threadIdx.x;
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    atomicAdd(sum, *own + (malloc(size_t(1) << 40) != nullptr));
    free(own);
}

SCENARIO(heap)
{
    int *sum = shared_with_host<int>();

    use_heap<<<2, 10>>>(sum);
    finish();
    EXPECT(*sum == 90);
}

__global__ void greet()
{
    printf("%s %d %5.2f %llx %c%%\n", "thread", threadIdx.x, 1.5, 1ULL << 40, 'x');
}

SCENARIO(printing)
{
    greet<<<1, 2>>>();
    finish();
}

__global__ void take_lock(int *lock, volatile int *count)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

SCENARIO(spin_lock)
{
    int *words = shared_with_host<int>(2);

    take_lock<<<3, 70>>>(words, words + 1);
    finish();
    EXPECT(words[1] == 210);
}

__global__ void pass_round(int *values)
{
    auto grid = cooperative_groups::this_grid();

    values[grid.thread_rank()] = grid.thread_rank();
    grid.sync();

    int opposite = values[grid.size() - 1 - grid.thread_rank()];

    grid.sync();
    values[grid.thread_rank()] = opposite;
}

SCENARIO(cooperative_launch)
{
    int *values = shared_with_host<int>(20 * 64);
    void *arguments[] = {&values};

    CHECK(cudaLaunchCooperativeKernel(pass_round, 20, 64, arguments));
    finish();
    for (int index = 0; index < 20 * 64; index++)
        EXPECT(values[index] == 20 * 64 - 1 - index);
}

__global__ void add(int *sum, int amount)
{
    *sum += amount;
}

SCENARIO(graph)
{
    int *sum = shared_with_host<int>();
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    for (int amount = 1; amount <= 3; amount++)
        add<<<1, 1, 0, cudaStreamPerThread>>>(sum, amount);
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));
    EXPECT(*sum == 0);
    CHECK(cudaGraphLaunch(executable, nullptr));
    CHECK(cudaGraphLaunch(executable, nullptr));
    finish();
    EXPECT(*sum == 12);
}

__global__ void answer_host(volatile int *words)
{
    while (!words[0])
        continue;
    words[1] = words[0] + 1;
}

SCENARIO(kernel_that_waits_for_the_host)
{
    volatile int *words;

    CHECK(cudaMallocHost((void **)&words, 2 * sizeof *words));
    words[0] = 0;
    words[1] = 0;
    answer_host<<<1, 1>>>(words);
    words[0] = 41;
    while (!words[1])
        continue;
    EXPECT(words[1] == 42);
}

__global__ void multiply_tiles(const half *left, const half *right, float *product)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 32, 8, 16, half, row_major> a;
    fragment<matrix_b, 32, 8, 16, half, col_major> b;
    fragment<accumulator, 32, 8, 16, float> c;

    load_matrix_sync(a, left, 16);
    load_matrix_sync(b, right, 16);
    fill_fragment(c, 1);
    mma_sync(c, a, b, c);
    store_matrix_sync(product, c, 8, mem_row_major);
}

SCENARIO(tensor_cores)
{
    half *values = shared_with_host<half>(40 * 16);
    float *product = shared_with_host<float>(32 * 8);

    for (int index = 0; index < 40 * 16; index++)
        values[index] = index * index % 11;
    multiply_tiles<<<1, 32>>>(values, values + 32 * 16, product);
    finish();
    for (int index = 0; index < 32 * 8; index++) {
        float sum = 1;

        for (int step = 0; step < 16; step++)
            sum += float(values[index / 8 * 16 + step] * values[(32 + index % 8) * 16 + step]);
        EXPECT(product[index] == sum);
    }
}

__global__ void sample(cudaTextureObject_t texture, float *values)
{
    values[threadIdx.x] = tex2D<float>(texture, threadIdx.x * 0.5F, 1);
}

SCENARIO(texture)
{
    const float texels[] = {0, 4, 10, 14};
    float *values = shared_with_host<float>(5);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaTextureObject_t texture;

    CHECK(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
    CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyDefault));
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample<<<1, 5>>>(texture, values);
    finish();
    EXPECT(values[0] == 5 && values[1] == 5 && values[2] == 7 && values[3] == 9 && values[4] == 9);
}
