// GPU calls in the shapes that programs write them. Each line that has one ends with the state that
// a sweep must give it.
#include "shapes.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call)

static void check(cudaError_t status, const char *call)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        exit(1);
    }
}

static __global__ void fill(float *values)
{
    values[threadIdx.x] = 1;
}

template <typename T> __global__ void scale(T *values, T factor)
{
    values[threadIdx.x] *= factor;
}

struct Stream {
    cudaStream_t handle;

    Stream()
    {
        CHECK(cudaStreamCreate(&handle)); // clean
    }
    ~Stream()
    {
        CHECK(cudaStreamDestroy(handle)); // clean
    }
};

[[gnu::noinline]] static cudaError_t clear(float *values)
{
    return cudaMemset(values, 0, sizeof *values); // clean
}

[[gnu::noinline]] cudaError_t unused_wait()
{
    return cudaStreamSynchronize(nullptr); // never-reached
}

static void rare(float *values)
{
    float *pinned;
    auto wait = [] {
        CHECK(cudaDeviceSynchronize()); // never-reached
    };

    CHECK(cudaMallocHost(&pinned, 128)); // never-reached
    fill<<<1, 16>>>(values);             // never-reached
    scale<<<1, 16>>>(values, 3.0F);      // never-reached
    wait();
    CHECK(library_unused(values));
}

int main(int count, char **)
{
    std::vector<Stream> streams(2);
    float *values, first = 0;

    CHECK(cudaMalloc(&values, 128)); // clean
    CHECK(clear(values));
    fill<<<1, 32>>>(values); // clean
    CHECK(cudaGetLastError());
    scale<<<1, 32>>>(values, 2.0F); // clean
    CHECK(cudaGetLastError());
    if (count > 1)
        rare(values);
    cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost); // finding
    printf("%g\n", first);
    CHECK(cudaFree(values)); // clean
}
