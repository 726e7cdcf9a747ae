// Makes the runtime calls that its arguments name, and prints each status on one line. "malloc=8"
// gives a step a number. Built in many ways, and also as a plugin.
#include <cuda_runtime.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

__global__ void first_kernel() {}

namespace solver
{
template <typename Number> __global__ void second_kernel(Number) {}

struct Grid {
    __attribute__((noinline)) static int open()
    {
        void *memory;

        return cudaMalloc(&memory, 8) == cudaSuccess ? 0 : 2;
    }
};
} // namespace solver

static void *memory;

static int last_error_of_new_thread(size_t)
{
    int status = 0;

    std::thread([&] { status = cudaGetLastError(); }).join();
    return status;
}

// The child runs the remaining steps first, and then the parent does.
static int fork_and_wait(size_t)
{
    int status = 0;

    std::fflush(stdout);
    if (fork() > 0)
        wait(&status);
    return status;
}

static int allocate_keeping_errno(size_t)
{
    cudaFree(nullptr);
    errno = EDOM;
    cudaMalloc(&memory, 8);
    return errno == EDOM;
}

// Prints which of `count` allocations failed.
static int allocate_many(size_t count)
{
    for (size_t number = 1; number <= count; number++) {
        if (cudaMalloc(&memory, 8) == cudaSuccess)
            cudaFree(memory);
        else
            std::printf("#%zu ", number);
    }
    return 0;
}

// As a caching allocator does, which frees what it can before each further attempt.
static int allocate_with_retries(size_t bytes)
{
    // NOLINTNEXTLINE(misc-redundant-expression)
    return cudaMalloc(&memory, bytes) && cudaMalloc(&memory, bytes) && cudaMalloc(&memory, bytes);
}

static int free_mebibytes(size_t)
{
    size_t free_bytes = 0, total_bytes = 0;

    cudaMemGetInfo(&free_bytes, &total_bytes);
    return static_cast<int>(free_bytes >> 20);
}

static int total_mebibytes(size_t)
{
    cudaDeviceProp properties;

    cudaGetDeviceProperties(&properties, 0);
    return static_cast<int>(properties.totalGlobalMem >> 20);
}

static int launch(size_t which)
{
    if (which == 2)
        solver::second_kernel<<<1, 1>>>(1.0F);
    else
        first_kernel<<<1, 1>>>();
    return 0;
}

static int wait_for_line(size_t)
{
    std::puts("");
    std::fflush(stdout);
    return std::getchar() == EOF;
}

static const struct {
    const char *name;
    int (*run)(size_t);
} steps[] = {
    {"malloc", [](size_t bytes) -> int { return cudaMalloc(&memory, bytes); }},
    {"host", [](size_t bytes) -> int { return cudaMallocHost((char **)&memory, bytes); }},
    {"free", [](size_t) -> int { return cudaFree(memory); }},
    {"memset", [](size_t bytes) -> int { return cudaMemset(memory, 0, bytes); }},
    {"device", [](size_t device) -> int { return cudaSetDevice(static_cast<int>(device)); }},
    {"sync", [](size_t) -> int { return cudaDeviceSynchronize(); }},
    {"query", [](size_t) -> int { return cudaStreamQuery(nullptr); }},
    {"last", [](size_t) -> int { return cudaGetLastError(); }},
    {"peek", [](size_t) -> int { return cudaPeekAtLastError(); }},
    {"pointer", [](size_t) -> int { return static_cast<int>((size_t)memory >> 56); }},
    {"open", [](size_t) -> int { return solver::Grid::open(); }},
    {"sleep", [](size_t duration_ms) -> int { return usleep(duration_ms * 1000); }},
    {"kill", [](size_t) -> int { return kill(getpid(), SIGKILL); }},
    {"launch", launch},
    {"thread", last_error_of_new_thread},
    {"fork", fork_and_wait},
    {"errno", allocate_keeping_errno},
    {"many", allocate_many},
    {"retrying", allocate_with_retries},
    {"available", free_mebibytes},
    {"total", total_mebibytes},
    {"line", wait_for_line},
};

extern "C" void run_step(const char *word)
{
    const std::string name(word, std::strcspn(word, "="));
    const size_t number = word[name.size()] ? std::strtoull(word + name.size() + 1, nullptr, 0) : 1;

    for (const auto &step : steps) {
        if (name == step.name) {
            std::printf("%d ", step.run(number));
            return;
        }
    }
    std::abort();
}
