/* The inputs are zeros, so that the true results are those of doing no arithmetic. */
#include "probe.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

static const float ONE = 1;

static int multiply(cublasHandle_t handle, int size, float *matrix)
{
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, size, 4, 4, &ONE, matrix, 4, matrix, 4,
                       &ONE, matrix + 16, 4);
}

PROBE(cublas)
{
    float *device = device_bytes(256);
    cudaStream_t stream = new_stream(0);
    cudaStream_t found = nullptr;
    cublasHandle_t handle = nullptr;
    cublasMath_t mode = CUBLAS_PEDANTIC_MATH;
    cudaGraph_t graph = nullptr;
    int values[4] = {1, 2, 3, 4};
    float result = 5;
    int index = 5;

    SHOW(multiply(nullptr, 4, device));
    SHOW(cublasCreate(&handle));
    SHOW(multiply(handle, 4, device));
    SHOW(multiply(handle, -1, device));
    SHOW_BOTH(cublasSdot(handle, 4, device, 1, device, 1, &result), result);
    SHOW_BOTH(cublasIsamax(handle, 4, device, 1, &index), index);
    SHOW_BOTH(cublasGetMathMode(handle, &mode), mode);
    SHOW(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    SHOW_BOTH(cublasGetMathMode(handle, &mode), mode);
    SHOW(cublasSetStream(handle, stream));
    SHOW_BOTH(cublasGetStream(handle, &found), found == stream);
    SHOW_BOTH(cublasSetVector(2, 4, values, 2, device + 40, 1), device_int(device, 41));
    SHOW_BOTH(cublasGetMatrix(1, 2, 4, device + 40, 1, values, 3), values[3]);
    SHOW(cublasSetVector(2, 4, values, 0, device, 1));
    SHOW(cublasSetVector(2, 4, values, 1, nullptr, 1));
    SHOW(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SHOW_BOTH(cublasSnrm2(handle, 4, device, 1, device + 41), device_int(device, 41));
    SHOW(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(multiply(handle, 4, device));
    cudaStreamQuery(stream);
    SHOW(multiply(handle, 4, device));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cublasDestroy(handle));
}

PROBE(libraries_in_capture)
{
    float *device = device_bytes(4096);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    curandGenerator_t generator = nullptr;
    cublasHandle_t handle = nullptr;
    cublasHandle_t second = nullptr;
    cudaGraph_t graph = nullptr;
    float result = 0;

    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    cublasSdot(handle, 4, device, 1, device, 1, &result);
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetStream(generator, stream);
    curandGenerateUniform(generator, device + 64, 4);
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW_BOTH(cublasCreate(&second), cudaStreamEndCapture(stream, &graph));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cublasSdot(handle, 4, device, 1, device, 1, &result));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(curandGenerateUniform(generator, device + 64, 4));
    cudaStreamQuery(stream);
    SHOW(curandGenerateUniform(generator, device + 64, 4));
    SHOW(cublasSaxpy(handle, 4, &ONE, device, 1, device + 8, 1));
    SHOW(cudaStreamEndCapture(stream, &graph));
}

PROBE(cublas_arguments)
{
    float *device = device_bytes(4096);
    cublasHandle_t handle = nullptr;
    int index = 5;

    cublasCreate(&handle);
    SHOW(cublasSgemm(handle, 0, 0, 4, 4, 4, &ONE, device, 0, device, 4, &ONE, device + 16, 4));
    SHOW(cublasSgemm(handle, 0, 0, 4, 4, 4, nullptr, device, 4, device, 4, &ONE, device + 16, 4));
    SHOW(cublasSaxpy(handle, -1, &ONE, device, 1, device + 8, 1));
    SHOW(cublasSetStream(nullptr, nullptr));
    SHOW(cublasGetVersion(nullptr, &index));
    SHOW(cublasLtDestroy(nullptr));
    SHOW(cusparseSetStream(nullptr, nullptr));
    SHOW(curandSetStream(nullptr, nullptr));
    SHOW(cufftSetStream(0, nullptr));
}

PROBE(cublaslt)
{
    float *device = device_bytes(4096);
    cublasLtHandle_t handle = nullptr;
    cublasLtMatmulDesc_t product = nullptr;
    cublasLtMatrixLayout_t layout = nullptr;
    cublasLtMatmulPreference_t preference = nullptr;
    cublasLtMatmulHeuristicResult_t best;
    int count = 0;

    SHOW(cublasLtCreate(&handle));
    SHOW(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SHOW(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 16, 16, 16));
    SHOW(cublasLtMatmulPreferenceCreate(&preference));
    SHOW_BOTH(cublasLtMatmulAlgoGetHeuristic(handle, product, layout, layout, layout, layout,
                                             preference, 1, &best, &count),
              count);
    SHOW(best.state);
    SHOW(cublasLtMatmul(handle, product, &ONE, device, layout, device, layout, &ONE, device + 256,
                        layout, device + 256, layout, &best.algo, nullptr, 0, nullptr));
    SHOW(cublasLtMatmulPreferenceDestroy(preference));
    SHOW(cublasLtMatrixLayoutDestroy(layout));
    SHOW(cublasLtMatmulDescDestroy(product));
    SHOW(cublasLtDestroy(handle));
}

static int draw(curandGenerator_t generator, float *device, unsigned long long seed)
{
    curandSetPseudoRandomGeneratorSeed(generator, seed);
    curandSetGeneratorOffset(generator, 0);
    curandGenerateUniform(generator, device, 4);
    return device_int(device, 3);
}

PROBE(curand)
{
    float *device = device_bytes(256);
    curandGenerator_t generator = nullptr;
    float host[2] = {};

    SHOW(curandCreateGenerator(&generator, 12345));
    SHOW(curandGenerateUniform(nullptr, device, 4));
    SHOW(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    SHOW(draw(generator, device, 1) - draw(generator, device + 8, 1));
    SHOW(draw(generator, device, 1) != draw(generator, device, 2));
    SHOW(curandGenerateNormal(generator, device, 3, 0, 1));
    SHOW(curandGenerateNormal(generator, device, 4, 0, 1));
    SHOW(curandGenerateLongLong(generator, (unsigned long long *)device, 2));
    SHOW(curandGeneratePoisson(generator, (unsigned *)device, 2, -1));
    SHOW(curandSetQuasiRandomGeneratorDimensions(generator, 2));
    SHOW(curandDestroyGenerator(generator));
    SHOW(curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL64));
    SHOW(curandSetPseudoRandomGeneratorSeed(generator, 1));
    SHOW(curandGenerate(generator, (unsigned *)device, 2));
    SHOW(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    SHOW_BOTH(curandGenerateUniform(generator, host, 2), host[1] * 1000);
    SHOW(curandDestroyGenerator(generator));
}

PROBE(cusparse)
{
    int *device = device_bytes(4096);
    cusparseHandle_t handle = nullptr;
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t vector = nullptr;
    size_t size = SIZE_MAX;

    SHOW(cusparseDestroy(nullptr));
    SHOW(cusparseCreate(&handle));
    SHOW(cusparseCreateCsr(&matrix, 4, 4, 0, device, device + 64, device + 128, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    SHOW(cusparseCreateDnVec(&vector, 4, device + 256, CUDA_R_32F));
    SHOW_BOTH(cusparseSpMV_bufferSize(handle, 0, &ONE, matrix, vector, &ONE, vector, CUDA_R_32F, 0,
                                      &size),
              size < MIB);
    SHOW(cusparseSpMV(handle, 0, &ONE, matrix, vector, &ONE, vector, CUDA_R_32F, 0, device + 512));
    SHOW(cusparseSpMV(handle, 0, &ONE, nullptr, vector, &ONE, vector, CUDA_R_32F, 0, device + 512));
    SHOW(cusparseSpMV(nullptr, 0, &ONE, matrix, vector, &ONE, vector, CUDA_R_32F, 0, device + 512));
    SHOW(cusparseDestroyDnVec(vector));
    SHOW(cusparseDestroySpMat(matrix));
    SHOW(cusparseDestroy(handle));
}

PROBE(solver_and_fft)
{
    float *device = device_bytes(MIB);
    int *info = device_bytes(4);
    cusolverDnHandle_t solver = nullptr;
    cufftHandle plan = 0;
    int size = -1;

    SHOW(cusolverDnCreate(&solver));
    SHOW_BOTH(cusolverDnSgeqrf_bufferSize(solver, 4, 4, device, 4, &size), size > 0);
    cudaMemset(info, 1, 4);
    SHOW_BOTH(
        cusolverDnSgeqrf(solver, 4, 4, device, 4, device + 16, device_bytes(4 * size), size, info),
        device_int(info, 0));
    SHOW(cusolverDnSgeqrf_bufferSize(solver, -1, 4, device, 4, &size));
    SHOW(cusolverDnDestroy(solver));
    SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    SHOW(cufftPlan1d(&plan, 16, CUFFT_C2C, 1));
    SHOW(cufftExecC2C(plan, (cufftComplex *)device, (cufftComplex *)device, CUFFT_FORWARD));
    SHOW(cufftDestroy(plan));
    SHOW(cufftDestroy(plan));
}
