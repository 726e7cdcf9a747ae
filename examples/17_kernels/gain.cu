/* A test of a kernel, which passes with no GPU, and a retry that spoils its answer.
 *
 * amplify() tries again when a step fails. The kernel works in place, so after a failed download
 * the second attempt amplifies the samples twice. With -DFIXED each attempt uploads them anew. */
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int ATTEMPTS = 3;
constexpr int BLOCK = 256;

__global__ void multiply(int *samples, int count, int gain)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;

    if (index < count)
        samples[index] *= gain;
}

static cudaError_t attempt(std::vector<int> &samples, int *device, int gain, bool &is_uploaded)
{
    size_t bytes = samples.size() * sizeof(int);

#ifdef FIXED
    is_uploaded = false;
#endif
    if (!is_uploaded)
        if (cudaError_t status = cudaMemcpy(device, samples.data(), bytes, cudaMemcpyHostToDevice))
            return status;
    is_uploaded = true;
    multiply<<<(samples.size() + BLOCK - 1) / BLOCK, BLOCK>>>(device, samples.size(), gain);
    if (cudaError_t status = cudaGetLastError())
        return status;
    return cudaMemcpy(samples.data(), device, bytes, cudaMemcpyDeviceToHost);
}

static cudaError_t amplify(std::vector<int> &samples, int gain)
{
    int *device;
    bool is_uploaded = false;
    cudaError_t status = cudaMalloc(&device, samples.size() * sizeof(int));

    if (status)
        return status;
    for (int tries = 0; tries < ATTEMPTS; tries++) {
        status = attempt(samples, device, gain, is_uploaded);
        if (!status)
            break;
        cudaGetLastError();
    }

    cudaError_t freed = cudaFree(device);

    return status ? status : freed;
}

int main()
{
    std::vector<int> samples(1000);

    std::iota(samples.begin(), samples.end(), 1);
    if (cudaError_t status = amplify(samples, 2)) {
        fprintf(stderr, "cannot amplify: %s\n", cudaGetErrorString(status));
        return 1;
    }
    printf("sum %d\n", std::accumulate(samples.begin(), samples.end(), 0));
}
