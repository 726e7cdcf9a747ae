/* A matrix product with cuBLAS. Try:
 *
 *   FAULT_SPEC="cublas*gemm*:1:CUBLAS_STATUS_EXECUTION_FAILED" ./multiply
 *   FAULT_SPEC="cublasCreate:1:oom" ./multiply */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

constexpr int ORDER = 64;

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "multiply: %s gave %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const size_t bytes = sizeof(float[ORDER][ORDER]);
    const float one = 1, zero = 0;
    void *left, *right, *product;
    cublasHandle_t blas;

    CHECK(cublasCreate(&blas));
    CHECK(cudaMalloc(&left, bytes));
    CHECK(cudaMalloc(&right, bytes));
    CHECK(cudaMalloc(&product, bytes));
    CHECK(cudaMemset(left, 0, bytes));
    CHECK(cudaMemset(right, 0, bytes));

    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, ORDER, ORDER, &one, left, ORDER, right,
                      ORDER, &zero, product, ORDER));
    CHECK(cudaDeviceSynchronize());
    printf("multiplied two %d by %d matrices\n", ORDER, ORDER);

    CHECK(cudaFree(product));
    CHECK(cudaFree(right));
    CHECK(cudaFree(left));
    CHECK(cublasDestroy(blas));
}
