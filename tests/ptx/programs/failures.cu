/* Kernels that fail, and kernels that cannot be run. These scenarios print what they saw. */
#include "scenario.h"

#undef NDEBUG
#include <cassert>

__global__ void fill(int *values, int value)
{
    values[threadIdx.x] = value;
}

static int *device_ints()
{
    int *values;

    CHECK(cudaMalloc(&values, 32 * sizeof(int)));
    return values;
}

static void show_statuses()
{
    void *memory;

    printf("launch %d, ", cudaGetLastError());
    printf("wait %d, ", cudaDeviceSynchronize());
    printf("later %d\n", cudaMalloc(&memory, 4));
}

SCENARIO(null_pointer)
{
    fill<<<1, 32>>>(nullptr, 1);
    show_statuses();
}

SCENARIO(freed_memory)
{
    int *values = device_ints();

    CHECK(cudaFree(values));
    fill<<<1, 32>>>(values, 1);
    show_statuses();
}

SCENARIO(misaligned)
{
    fill<<<1, 32>>>((int *)((char *)device_ints() + 1), 1);
    show_statuses();
}

__global__ void insist(bool traps)
{
    if (traps)
        __trap();
    assert(threadIdx.x != 3);
}

SCENARIO(assertion)
{
    insist<<<1, 32>>>(false);
    show_statuses();
}

SCENARIO(trap)
{
    insist<<<1, 32>>>(true);
    show_statuses();
}

static void CUDART_CB note_status(cudaStream_t, cudaError_t status, void *place)
{
    *static_cast<volatile int *>(place) = status;
}

SCENARIO(callback_behind_fault)
{
    volatile int status = -1;

    fill<<<1, 32>>>(nullptr, 1);
    CHECK(cudaStreamAddCallback(nullptr, note_status, (void *)&status, 0));
    while (status < 0)
        continue;
    printf("callback %d\n", status);
}

__global__ void copy(int *to, const int *from)
{
    to[threadIdx.x] = from[threadIdx.x];
}

static void show_first(const char *name, const int *values)
{
    int value;

    CHECK(cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost));
    printf("%s %d\n", name, value);
}

/* `kernel` is given memory with stale values, which then go through another kernel. */
static void show_results_of(void (*kernel)(int *, int))
{
    int *values = device_ints(), *copied = device_ints(), *apart = device_ints();

    CHECK(cudaMemset(values, 0xff, 32 * sizeof(int)));
    CHECK(cudaMemset(apart, 0xff, 32 * sizeof(int)));
    kernel<<<1, 32>>>(values, 7);
    copy<<<1, 32>>>(copied, values);
    show_first("apart", apart);
    show_first("copied", copied);
    fill<<<1, 32>>>(values, 9);
    show_first("refilled", values);
}

SCENARIO(results)
{
    show_results_of(fill);
}

__global__ void read_counter(int *values, int)
{
    asm volatile("mov.u32 %0, %%pm0;" : "=r"(values[threadIdx.x]));
}

SCENARIO(unknown_instruction)
{
    show_results_of(read_counter);
}

__global__ void never_end(int *values, int value)
{
    while (value % 2)
        values[threadIdx.x] = value += 2;
}

SCENARIO(endless_kernel)
{
    show_results_of(never_end);
}

SCENARIO(unregistered_kernel)
{
    int *values = device_ints();

    for (int round = 0; round < 2; round++) {
        fill<<<1, 32>>>(values, 7);
        show_first("filled", values);
        CHECK(cudaLaunchKernel((void *)show_statuses, 1, 1, nullptr));
        show_first("after", values);
    }
}

SCENARIO(unchecked_allocation)
{
    int *values;

    cudaMalloc(&values, 32 * sizeof(int));
    fill<<<1, 32>>>(values, 1);
    CHECK(cudaDeviceSynchronize());
}

SCENARIO(checked_allocation)
{
    fill<<<1, 32>>>(device_ints(), 1);
    CHECK(cudaDeviceSynchronize());
}

SCENARIO(count_devices)
{
    int count = -7;
    cudaError_t status = cudaGetDeviceCount(&count);

    printf("status %d, count %d\n", status, count);
}
