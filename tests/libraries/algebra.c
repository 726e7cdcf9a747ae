/* algebra SCENARIO: prints what the libraries compute. It exits 1 when a call fails. */
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((int)(call), #call)
#define UPLOAD(type, ...) upload((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static const float ONE = 1, ZERO = 0;
static cublasHandle_t handle;
static float *a, *b, *c; /* two by two */

static void check(int status, const char *call)
{
    if (status) {
        printf("%.*s fails with %d\n", (int)strcspn(call, "("), call, status);
        exit(1);
    }
}

static void *upload(const void *bytes, size_t size)
{
    void *device;

    CHECK(cudaMalloc(&device, size));
    CHECK(cudaMemcpy(device, bytes, size, cudaMemcpyDefault));
    return device;
}

static void show(const float *device)
{
    float host[4];

    CHECK(cudaMemcpy(host, device, sizeof host, cudaMemcpyDefault));
    printf("%.3g %.3g %.3g %.3g\n", host[0], host[1], host[2], host[3]);
}

static void multiply(const float *left, const float *beta)
{
    CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &ONE, left, 2, b, 2, beta, c, 2));
}

static void product(void)
{
    multiply(a, &ZERO);
    show(c);
    multiply(a, &ONE);
    show(c);
}

static void graph(void)
{
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t runnable;
    float beta = 1;

    multiply(a, &ZERO);
    CHECK(cudaStreamCreate(&stream) || cublasSetStream(handle, stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    multiply(a, &beta);
    beta = 9;
    CHECK(cudaStreamEndCapture(stream, &captured) || cudaGraphInstantiate(&runnable, captured, 0));
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaGraphLaunch(runnable, stream));
    show(c);
}

static void on_host(void)
{
    float left[] = {1, 2, 3, 4}, result[4];
    cublasXtHandle_t extended;

    CHECK(cublasXtCreate(&extended) || cublasXtDeviceSelect(extended, 1, (int[]){0}));
    CHECK(cublasXtSgemm(extended, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &ONE, left, 2, left, 2, &ZERO,
                        result, 2));
    show(result);
}

static void integers(void)
{
    int *sums = UPLOAD(int, 1, 1, 1, 1);
    int one = 1, sum;

    CHECK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 4, &one,
                       UPLOAD(signed char, 127, -128, 3, 4), CUDA_R_8I, 4,
                       UPLOAD(signed char, 127, -128, 1, 1), CUDA_R_8I, 4, &one, sums, CUDA_R_32I,
                       4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
    CHECK(cudaMemcpy(&sum, sums, sizeof sum, cudaMemcpyDefault));
    printf("%d\n", sum);
}

static void light(void)
{
    const cublasLtEpilogue_t epilogues[] = {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU_BIAS,
                                            CUBLASLT_EPILOGUE_GELU_BIAS};
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const cublasLtOrder_t order = CUBLASLT_ORDER_ROW;
    const float *bias = UPLOAD(float, -18, -30);
    cublasLtMatrixLayout_t layout, by_rows;
    cublasLtMatrixTransformDesc_t transform;
    cublasLtMatmulDesc_t operation;
    cublasLtHandle_t lt;

    CHECK(cublasLtCreate(&lt) ||
          cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    CHECK(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 2, 2, 2) ||
          cublasLtMatrixLayoutCreate(&by_rows, CUDA_R_32F, 2, 2, 2));
    CHECK(cublasLtMatrixLayoutSetAttribute(by_rows, CUBLASLT_MATRIX_LAYOUT_ORDER, &order,
                                           sizeof order));
    CHECK(cublasLtMatmul(lt, operation, &ONE, a, by_rows, b, by_rows, &ZERO, c, by_rows, c, by_rows,
                         nullptr, nullptr, 0, nullptr));
    show(c);
    CHECK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                         sizeof transposed));
    for (size_t index = 0; index < sizeof epilogues / sizeof *epilogues; index++) {
        if (index > 0)
            CHECK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                                 (const void *)&bias, sizeof bias));
        CHECK(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE,
                                             &epilogues[index], sizeof *epilogues));
        CHECK(cublasLtMatmul(lt, operation, &ONE, a, layout, b, layout, &ZERO, c, layout, c, layout,
                             nullptr, nullptr, 0, nullptr));
        show(c);
    }
    CHECK(cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F));
    CHECK(cublasLtMatrixTransform(lt, transform, &ONE, a, by_rows, &ONE, b, layout, c, layout,
                                  nullptr));
    show(c);
}

/* The matrix has the rows 1 3 and 0 4. */
static void sparse(void)
{
    float *values = UPLOAD(float, 1, 3, 4);
    int *first = UPLOAD(int, 0, 0, 1), *second = UPLOAD(int, 0, 1, 1);
    void *work = upload((char[4096]){}, 4096);
    cusparseSpMatDescr_t forms[3];
    cusparseDnMatDescr_t right, result;
    cusparseDnVecDescr_t x, y;
    cusparseHandle_t library;

    CHECK(cusparseCreate(&library));
    CHECK(cusparseCreateCsr(&forms[0], 2, 2, 3, UPLOAD(int, 0, 2, 3), second, values,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_32F));
    CHECK(cusparseCreateCsc(&forms[1], 2, 2, 3, UPLOAD(long, 1, 2, 4), UPLOAD(long, 1, 1, 2),
                            values, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_BASE_ONE,
                            CUDA_R_32F));
    CHECK(cusparseCreateCoo(&forms[2], 2, 2, 3, first, second, values, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&x, 2, b, CUDA_R_32F));
    for (int form = 0; form < 3; form++) {
        for (int operation = 0; operation < 2; operation++) {
            CHECK(cusparseCreateDnVec(&y, 2, &c[2L * operation], CUDA_R_32F));
            CHECK(cusparseSpMV(library, operation, &ONE, forms[form], x, &ZERO, y, CUDA_R_32F,
                               CUSPARSE_SPMV_ALG_DEFAULT, work));
        }
        show(c);
    }
    CHECK(cusparseCreateDnMat(&right, 2, 2, 2, b, CUDA_R_32F, CUSPARSE_ORDER_ROW));
    CHECK(cusparseCreateDnMat(&result, 2, 2, 2, c, CUDA_R_32F, CUSPARSE_ORDER_ROW));
    CHECK(cusparseSpMM(library, 0, 0, &ONE, forms[0], right, &ZERO, result, CUDA_R_32F,
                       CUSPARSE_SPMM_ALG_DEFAULT, work));
    show(c);
}

static void factors(void)
{
    float **left = UPLOAD(float *, a), **right = UPLOAD(float *, b), **result = UPLOAD(float *, c);
    int *pivots = UPLOAD(int, 9, 9, 9);
    int seen[3], info = 9;

    CHECK(cublasSmatinvBatched(handle, 2, (const float **)left, 2, result, 2, pivots + 2, 1));
    show(c);
    CHECK(cublasSgetrfBatched(handle, 2, left, 2, pivots, pivots + 2, 1));
    show(a);
    CHECK(
        cublasSgetriBatched(handle, 2, (const float **)left, 2, pivots, result, 2, pivots + 2, 1));
    show(c);
    for (int operation = 0; operation < 2; operation++) {
        CHECK(cublasSgetrsBatched(handle, operation, 2, 2, (const float **)left, 2, pivots, right,
                                  2, &info, 1));
        show(b);
    }
    CHECK(cublasSgetrfBatched(handle, 2, UPLOAD(float *, UPLOAD(float, 1, 2, 2, 4)), 2, pivots,
                              pivots + 2, 1));
    CHECK(cudaMemcpy(seen, pivots, sizeof seen, cudaMemcpyDefault));
    printf("%d %d %d %d\n", info, seen[0], seen[1], seen[2]);
}

/* A generator on the device, and then one on the host. */
static void sequences(void)
{
    const curandRngType_t types[] = {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                                     CURAND_RNG_QUASI_SOBOL32};

    for (size_t index = 0; index < 2 * sizeof types / sizeof *types; index++) {
        float host[4];
        float *values = index % 2 ? host : c;
        curandGenerator_t generator;

        CHECK((index % 2 ? curandCreateGeneratorHost : curandCreateGenerator)(&generator,
                                                                              types[index / 2]));
        CHECK(curandSetGeneratorOffset(generator, 10));
        CHECK(curandGenerateUniform(generator, values, 2) ||
              curandGenerateNormal(generator, values + 2, 2, 50, 3));
        show(values);
        CHECK(curandDestroyGenerator(generator));
    }
}

static void unallocated(void)
{
    multiply((float *)4096, &ZERO);
    show(c);
}

static void after_transform(void)
{
    cufftHandle plan;

    CHECK(cufftPlan1d(&plan, 2, CUFFT_C2C, 1) ||
          cufftExecC2C(plan, (cufftComplex *)a, (cufftComplex *)a, CUFFT_FORWARD));
    multiply(a, &ZERO);
    show(c);
    multiply(b, &ZERO);
    show(c);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"product", product},
                     {"graph", graph},
                     {"on_host", on_host},
                     {"integers", integers},
                     {"light", light},
                     {"sparse", sparse},
                     {"sequences", sequences},
                     {"factors", factors},
                     {"unallocated", unallocated},
                     {"after_transform", after_transform}};

    CHECK(cublasCreate(&handle));
    a = UPLOAD(float, 1, 2, 3, 4);
    b = UPLOAD(float, 5, 6, 7, 8);
    c = UPLOAD(float, 9, 9, 9, 9);
    for (size_t index = 0; count == 2 && index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(words[1], scenarios[index].name) == 0)
            scenarios[index].run();
    return 0;
}
