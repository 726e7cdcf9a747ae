// An ordinary CUDA program that knows nothing of gpufault. Try:
//
//   FAULT_SPEC="cudaMalloc:3:2" ./vector_add
//   FAULT_SPEC="cudaLaunchKernel:kernel=add" ./vector_add
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call, __LINE__)

static void check(cudaError_t status, const char *call, int line)
{
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "vector_add.cu:%d: %s: %s\n", line, call, cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

__global__ void add(const float *left, const float *right, float *sum)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;

    sum[index] = left[index] + right[index];
}

int main()
{
    const unsigned blocks = 4, threads = 256;
    std::vector<float> host(blocks * threads, 1.0F);
    const size_t bytes = host.size() * sizeof(float);
    float *left, *right, *sum;

    CHECK(cudaMalloc(&left, bytes));
    CHECK(cudaMalloc(&right, bytes));
    CHECK(cudaMalloc(&sum, bytes));
    CHECK(cudaMemcpy(left, host.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(right, host.data(), bytes, cudaMemcpyHostToDevice));

    add<<<blocks, threads>>>(left, right, sum);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(host.data(), sum, bytes, cudaMemcpyDeviceToHost));
    std::printf("added %zu pairs of numbers\n", host.size());

    CHECK(cudaFree(sum));
    CHECK(cudaFree(right));
    CHECK(cudaFree(left));
}
