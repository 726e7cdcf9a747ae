/* Times six kinds of kernel against the same work as a scalar loop, and compares their results.
 *
 *     gpufault run --device sim -- bench_kernels [KIND] */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

constexpr int SIDE = 1024;
constexpr int COUNT = SIDE * SIDE;
constexpr int BLOCK = 256;
constexpr int TILE = 16;
constexpr int ORDER = 256; /* of the matrices */
constexpr int ESCAPES = COUNT / 16;
constexpr int BINS = 256;
constexpr int ROUNDS = 15;

/* The inputs are small whole numbers, so that sums are exact in any order. */
__global__ void streaming(const float *in, float *out)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;

    if (index < COUNT)
        out[index] += 3 * in[index];
}

static void streaming_loop(const float *in, float *out)
{
    for (int index = 0; index < COUNT; index++)
        out[index] += 3 * in[index];
}

__host__ __device__ static inline float smoothed(const float *in, int at)
{
    return 0.25F * (in[at - 1] + in[at + 1] + in[at - SIDE] + in[at + SIDE]) - in[at];
}

__global__ void stencil(const float *in, float *out)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;

    if (x > 0 && x < SIDE - 1 && y > 0 && y < SIDE - 1)
        out[y * SIDE + x] = smoothed(in, y * SIDE + x);
}

static void stencil_loop(const float *in, float *out)
{
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            out[y * SIDE + x] = smoothed(in, y * SIDE + x);
}

__global__ void product(const float *in, float *out)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, column = blockIdx.x * TILE + x;
    int y = threadIdx.y, row = blockIdx.y * TILE + y;
    float sum = 0;

    for (int start = 0; start < ORDER; start += TILE) {
        left[y][x] = in[row * ORDER + start + x];
        right[y][x] = in[(ORDER + start + y) * ORDER + column];
        __syncthreads();
        for (int step = 0; step < TILE; step++)
            sum += left[y][step] * right[step][x];
        __syncthreads();
    }
    out[row * ORDER + column] = sum;
}

/* In the order that suits the cache. */
static void product_loop(const float *in, float *out)
{
    for (int row = 0; row < ORDER; row++)
        for (int step = 0; step < ORDER; step++) {
            float left = in[row * ORDER + step];

            for (int column = 0; column < ORDER; column++)
                out[row * ORDER + column] += left * in[(ORDER + step) * ORDER + column];
        }
}

__global__ void reduction(const float *in, float *out)
{
    __shared__ float sums[BLOCK];

    sums[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

static void reduction_loop(const float *in, float *out)
{
    for (int block = 0; block < COUNT / BLOCK; block++) {
        float sum = 0;

        for (int index = 0; index < BLOCK; index++)
            sum += in[block * BLOCK + index];
        out[block] = sum;
    }
}

__host__ __device__ static inline float collatz_steps(unsigned value)
{
    int steps = 0;

    for (; value > 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

__global__ void divergent(const float *, float *out)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;

    out[index] = collatz_steps(index);
}

static void divergent_loop(const float *, float *out)
{
    for (int index = 0; index < ESCAPES; index++)
        out[index] = collatz_steps(index);
}

__global__ void atomic(const float *in, float *out)
{
    atomicAdd((unsigned *)out + int(in[blockIdx.x * blockDim.x + threadIdx.x]), 1);
}

static void atomic_loop(const float *in, float *out)
{
    for (int index = 0; index < COUNT; index++)
        ((unsigned *)out)[int(in[index])]++;
}

static const struct kind {
    const char *name;
    void (*kernel)(const float *, float *), (*loop)(const float *, float *);
    dim3 grid, block;
} kinds[] = {
    {"streaming", streaming, streaming_loop, COUNT / BLOCK, BLOCK},
    {"stencil", stencil, stencil_loop, {SIDE / TILE, SIDE / TILE}, {TILE, TILE}},
    {"product", product, product_loop, {ORDER / TILE, ORDER / TILE}, {TILE, TILE}},
    {"reduction", reduction, reduction_loop, COUNT / BLOCK, BLOCK},
    {"divergent", divergent, divergent_loop, ESCAPES / BLOCK, BLOCK},
    {"atomic", atomic, atomic_loop, COUNT / BLOCK, BLOCK},
};

template <typename Work> static double processor_ms(Work work)
{
    timespec start, end;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &start);
    work();
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &end);
    return (end.tv_sec - start.tv_sec) * 1e3 + (end.tv_nsec - start.tv_nsec) / 1e6;
}

/* Each side counts with its best round. */
static double measure(const kind &kind, const float *in, const float *device_in, float *device_out)
{
    constexpr size_t BYTES = COUNT * sizeof(float);
    std::vector<float> expected(COUNT), results(COUNT);
    double kernel_ms = INFINITY, loop_ms = INFINITY;

    for (int round = 0; round < ROUNDS; round++) {
        std::fill(expected.begin(), expected.end(), 0);
        cudaMemcpy(device_out, expected.data(), BYTES, cudaMemcpyHostToDevice);
        loop_ms = fmin(loop_ms, processor_ms([&] { kind.loop(in, expected.data()); }));
        kernel_ms = fmin(kernel_ms, processor_ms([&] {
                             kind.kernel<<<kind.grid, kind.block>>>(device_in, device_out);
                             cudaDeviceSynchronize();
                         }));
    }
    if (cudaMemcpy(results.data(), device_out, BYTES, cudaMemcpyDeviceToHost) ||
        results != expected) {
        printf("%s gives wrong results\n", kind.name);
        exit(1);
    }
    printf("%-10s %8.2f ms %8.2f ms %6.1f\n", kind.name, kernel_ms, loop_ms, kernel_ms / loop_ms);
    return kernel_ms / loop_ms;
}

int main(int count, char **words)
{
    std::vector<float> in(COUNT);
    float *device_in, *device_out;
    double logarithms = 0;
    int measured = 0;

    for (unsigned index = 0; index < COUNT; index++)
        in[index] = (index * 2654435761U >> 16) % BINS;
    cudaMalloc(&device_in, COUNT * sizeof(float));
    cudaMalloc(&device_out, COUNT * sizeof(float));
    cudaMemcpy(device_in, in.data(), COUNT * sizeof(float), cudaMemcpyHostToDevice);
    printf("%-10s %11s %11s %6s\n", "kind", "kernel", "loop", "ratio");
    for (const kind &kind : kinds)
        if (count < 2 || strcmp(words[1], kind.name) == 0) {
            logarithms += log(measure(kind, in.data(), device_in, device_out));
            measured++;
        }
    printf("geometric mean %.1f\n", exp(logarithms / measured));
}
