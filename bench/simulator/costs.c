/* What calls cost on the simulated device, with few and with many live allocations and events.
 * Run it as: gpufault run --device sim -- build/tests/bin/bench_simulator */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <time.h>

constexpr int CALLS = 200000;
constexpr int MANY = 100000;

static float *memory;
static cudaStream_t stream;
static cublasHandle_t handle;

static void get_device(void)
{
    cudaGetDevice(&(int){});
}

static void allocate_and_free(void)
{
    void *address;

    cudaMalloc(&address, 256);
    cudaFree(address);
}

static void copy(void)
{
    cudaMemcpyAsync(memory, &(float){1}, sizeof(float), cudaMemcpyHostToDevice, stream);
}

static void launch(void)
{
    cudaLaunchKernel((void *)launch, (dim3){1, 1, 1}, (dim3){1, 1, 1}, nullptr, 0, stream);
}

static void multiply(void)
{
    const float one = 1;

    cublasSgemm(handle, 0, 0, 4, 4, 4, &one, memory, 4, memory, 4, &one, memory + 16, 4);
}

static double cost_ns(void (*call)(void))
{
    clock_t start = clock();

    for (int count = 0; count < CALLS; count++)
        call();
    return (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / CALLS;
}

int main(void)
{
    struct {
        const char *name;
        void (*call)(void);
        double few_ns;
    } rows[] = {{"cudaGetDevice", get_device, 0},
                {"cudaLaunchKernel", launch, 0},
                {"cublasSgemm", multiply, 0},
                {"cudaMemcpyAsync", copy, 0},
                {"cudaMalloc, cudaFree", allocate_and_free, 0}};
    const size_t count = sizeof rows / sizeof *rows;

    cudaMalloc((void **)&memory, 4096);
    cudaStreamCreate(&stream);
    cublasCreate(&handle);
    for (size_t row = 0; row < count; row++)
        rows[row].few_ns = cost_ns(rows[row].call);
    for (int made = 0; made < MANY; made++) {
        cudaMalloc(&(void *){nullptr}, 256);
        cudaEventCreate(&(cudaEvent_t){nullptr});
    }
    printf("%-22s %6s %18s %14s\n", "call", "ns", "/ cudaGetDevice", "many / few");
    for (size_t row = 0; row < count; row++)
        printf("%-22s %6.0f %18.1f %14.1f\n", rows[row].name, rows[row].few_ns,
               rows[row].few_ns / rows[0].few_ns, cost_ns(rows[row].call) / rows[row].few_ns);
    return cudaGetLastError();
}
