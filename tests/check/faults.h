/* One call in each library that the injector makes fail, for loop tests over FAULT_COUNT. */
#pragma once

#include "recorder.h"
#include "suite.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#include <cusparse.h>
#include <gpufault/check_fixture.h>
#include <nccl.h>
#include <signal.h>

static const struct fault {
    const char *spec, *library, *call, *name;
} faults[] = {
    {"cudaMalloc:1:oom", "runtime", "cudaMalloc(", "cudaErrorMemoryAllocation"},
    {"cublasCreate:1:oom", "cublas", "cublasCreate(", "CUBLAS_STATUS_ALLOC_FAILED"},
    {"curandCreateGenerator:1:oom", "curand", "curandCreate", "CURAND_STATUS_ALLOCATION_FAILED"},
    {"cusparseCreate:1:oom", "cusparse", "cusparseCreate(", "CUSPARSE_STATUS_ALLOC_FAILED"},
    {"ncclCommInitAll:1:2", "nccl", "ncclCommInitAll(", "ncclSystemError"},
};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

static struct {
    void *memory;
    cublasHandle_t blas;
    curandGenerator_t generator;
    cusparseHandle_t sparse;
    ncclComm_t communicator;
} made;

/* Makes the call of faults[index] under the macro `CHECK`, after any other arguments. */
#define CALL_UNDER(CHECK, index, ...)                                                              \
    if ((index) == 0)                                                                              \
        CHECK(__VA_ARGS__ cudaMalloc(&made.memory, 256));                                          \
    else if ((index) == 1)                                                                         \
        CHECK(__VA_ARGS__ cublasCreate(&made.blas));                                               \
    else if ((index) == 2)                                                                         \
        CHECK(__VA_ARGS__ curandCreateGenerator(&made.generator, CURAND_RNG_PSEUDO_DEFAULT));      \
    else if ((index) == 3)                                                                         \
        CHECK(__VA_ARGS__ cusparseCreate(&made.sparse));                                           \
    else                                                                                           \
        CHECK(__VA_ARGS__ ncclCommInitAll(&made.communicator, 1, nullptr))

static const struct fault *expected;

/* A failed assertion would exit with the very status that some of these tests expect. */
static inline void record_expected(const struct gf_failure *failure)
{
    record(failure);
    if (strcmp(failure->library, expected->library) != 0 ||
        strcmp(failure->name, expected->name) != 0 ||
        strstr(failure->call, expected->call) != failure->call) {
        gf_print_failure(failure);
        raise(SIGKILL);
    }
}

static inline void arm_fault(int index)
{
    expected = &faults[index];
    start_recording();
    gf_set_handler(record_expected);
    GF_ARM(expected->spec);
}
