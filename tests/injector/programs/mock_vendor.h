// Stand-ins for three of NVIDIA's libraries, which show what a hook hands on to them.
#pragma once

#include <cstddef>

struct UniqueId {
    unsigned char bytes[128];
};

extern "C" {
// Runs inside the stand-in for cuBLAS, if it is set.
extern void (*mock_callback)();

int cublasSgemm_v2(long *seen, int, int, int, int, int, long, long, int, long, int, long, long,
                   int);
int cublasSetStream_v2(void *, void *);
int cublasSetMathMode(void *, int);
int cublasSetPointerMode_v2(void *, int);
int cublasSetAtomicsMode(void *, int);
int curandGenerateNormal(void *, float *seen, size_t count, float mean, float deviation);
int curandGenerateNormalDouble(void *, double *seen, size_t count, double mean, double deviation);
int ncclCommInitRank(UniqueId *seen, int count, UniqueId id, int rank);
}
