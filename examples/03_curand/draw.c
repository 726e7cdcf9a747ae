/* Random numbers with cuRAND. It makes one allocation, so "cudaMalloc:3:2" never fires here. Try:
 *
 *   FAULT_SPEC="curandGenerate*:1:oom" ./draw */
#include <cuda_runtime_api.h>
#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int COUNT = 4;

static int draw(float *numbers, void *device_numbers)
{
    curandGenerator_t generator;
    curandStatus_t status = curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);

    if (status != CURAND_STATUS_SUCCESS)
        return status;
    status = curandGenerateUniform(generator, device_numbers, COUNT);
    curandDestroyGenerator(generator);
    if (status != CURAND_STATUS_SUCCESS)
        return status;
    return cudaMemcpy(numbers, device_numbers, sizeof(float[COUNT]), cudaMemcpyDeviceToHost);
}

int main(void)
{
    float numbers[COUNT];
    void *device_numbers = nullptr;
    int status = cudaMalloc(&device_numbers, sizeof numbers);

    if (status == 0)
        status = draw(numbers, device_numbers);
    cudaFree(device_numbers);
    if (status != 0) {
        fprintf(stderr, "draw: failed with %d\n", status);
        return EXIT_FAILURE;
    }
    for (int index = 0; index < COUNT; index++)
        printf("%.3f\n", numbers[index]);
}
