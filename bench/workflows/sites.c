/* bench_sites BITS ROUNDS [log|thread]: makes ROUNDS checked calls from each of 2^BITS sites. It
 * can write a log file meanwhile, or keep another thread busy. */
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int turns;
static FILE *log_file;

/* Each bit of `path` picks one of two calls, and so one of two stacks. */
[[gnu::noinline]] static void descend(unsigned long path, long depth)
{
    int device;

    if (depth == 0) {
        if (cudaGetDevice(&device) != cudaSuccess) {
            fputs("no device\n", stderr);
            if (log_file)
                fputs("stopping\n", log_file);
            exit(EXIT_FAILURE);
        }
    } else if (path & 1) {
        descend(path >> 1, depth - 1);
        turns++;
    } else {
        descend(path >> 1, depth - 1);
        turns--;
    }
}

static void *keep_busy(void *)
{
    for (volatile unsigned work = 0;; work++)
        if (work % 10000 == 0)
            usleep(1000);
    return nullptr;
}

int main(int argc, char **argv)
{
    const char *extra = argc == 4 ? argv[3] : "";
    pthread_t thread;

    if (argc < 3)
        return EXIT_FAILURE;
    log_file = strcmp(extra, "log") == 0 ? fopen("bench.log", "w") : nullptr;
    if (log_file)
        fputs("starting\n", log_file);
    if (strcmp(extra, "thread") == 0)
        pthread_create(&thread, nullptr, keep_busy, nullptr);

    long bits = strtol(argv[1], nullptr, 10);
    unsigned long calls = strtoul(argv[2], nullptr, 10) << bits;

    for (unsigned long call = 0; call < calls; call++)
        descend(call, bits);
    return EXIT_SUCCESS;
}
