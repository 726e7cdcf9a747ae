/* Programs for chaos to search; the argument picks one. Each survives most faults, so that a
 * failing run has many that do not matter. */
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int STEPS = 30;
constexpr int TRIES = 3;

static bool allocates(void)
{
    void *memory;

    if (cudaMalloc(&memory, 256) == cudaSuccess)
        return cudaFree(memory) == cudaSuccess;
    cudaGetLastError();
    return false;
}

static void allocate_or_exit(void)
{
    for (int try = 0; try < TRIES; try++)
        if (allocates())
            return;
    fputs("out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void retries(void)
{
    for (int step = 0; step < STEPS; step++)
        allocate_or_exit();
}

/* Crashes if one call fails and its fallback does too. */
static void pair(void)
{
    retries();
    if (allocates())
        return;
    if (!allocates())
        raise(SIGSEGV);
}

/* The same at one site, and only late in a loop, where each earlier fault moves the later calls. */
static void late_pair(void)
{
    for (int step = 0; step < STEPS; step++)
        for (int failures = 0; !allocates();)
            if (++failures == 2 && step == STEPS - 1)
                raise(SIGSEGV);
}

static void two_bugs(void)
{
    void *memory;

    if (cudaMalloc(&memory, 256) != cudaSuccess)
        raise(SIGSEGV);
    pair();
}

static void child_pair(void)
{
    int status;

    if (fork() == 0) {
        pair();
        exit(EXIT_SUCCESS);
    }
    retries();
    wait(&status);
    if (status != 0) {
        fputs("the worker failed\n", stderr);
        exit(EXIT_FAILURE);
    }
}

/* Crashes after a fault, but only the first time ever. A call of unlink() would be undone. */
static void flaky(void)
{
    if (!allocates() && syscall(SYS_unlinkat, AT_FDCWD, "crash-once", 0) == 0)
        raise(SIGSEGV);
    retries();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"retries", retries},       {"pair", pair},
                    {"late_pair", late_pair},   {"two_bugs", two_bugs},
                    {"child_pair", child_pair}, {"flaky", flaky}};

    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(argv[1], programs[i].name) == 0)
            programs[i].run();
    puts("done");
    return EXIT_SUCCESS;
}
