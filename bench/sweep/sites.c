/* bench_sites BITS ROUNDS: makes ROUNDS checked calls from each of 2^BITS sites. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int turns;

/* Each bit of `path` picks one of two calls, and so one of two stacks. */
[[gnu::noinline]] static void descend(unsigned long path, long depth)
{
    int device;

    if (depth == 0) {
        if (cudaGetDevice(&device) != cudaSuccess) {
            fputs("no device\n", stderr);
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

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;

    long bits = strtol(argv[1], nullptr, 10);
    unsigned long calls = strtoul(argv[2], nullptr, 10) << bits;

    for (unsigned long call = 0; call < calls; call++)
        descend(call, bits);
    return EXIT_SUCCESS;
}
