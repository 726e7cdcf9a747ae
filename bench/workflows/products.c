/* bench_products [BITS]: a small cuBLAS program with 4 * 2^BITS + 2 checked call sites. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int ORDER = 128;
constexpr int STAGE_BITS = 6;

static cublasHandle_t blas;
static volatile int turns;

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "a GPU call gave %d\n", status);
        exit(EXIT_FAILURE);
    }
}

/* Each bit of `path` picks one of two calls, so every stage has sites of its own. */
[[gnu::noinline]] static void stage(unsigned path, int depth)
{
    const size_t bytes = sizeof(float[2][ORDER][ORDER]);
    const float one = 1;
    float *matrices;

    if (depth > 0 && path & 1) {
        stage(path >> 1, depth - 1);
        turns++;
    } else if (depth > 0) {
        stage(path >> 1, depth - 1);
        turns--;
    } else {
        check(cudaMalloc((void **)&matrices, bytes));
        check(cudaMemset(matrices, 0, bytes));
        check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, ORDER, ORDER, &one, matrices,
                          ORDER, matrices, ORDER, &one, matrices + ORDER * ORDER, ORDER));
        check(cudaFree(matrices));
    }
}

int main(int argc, char **argv)
{
    int bits = argc == 2 ? (int)strtol(argv[1], nullptr, 10) : STAGE_BITS;

    check(cublasCreate(&blas));
    for (unsigned path = 0; path < 1U << bits; path++)
        stage(path, bits);
    check(cublasDestroy(blas));
    return EXIT_SUCCESS;
}
