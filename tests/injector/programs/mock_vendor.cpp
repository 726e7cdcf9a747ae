#include "mock_vendor.h"

#include <algorithm>
#include <initializer_list>
#include <thread>

#if defined(MOCK_cublas)
void (*mock_callback)();

int cublasSgemm_v2(long *seen, int a, int b, int c, int d, int e, long f, long g, int h, long i,
                   int j, long k, long l, int m)
{
    const std::initializer_list<long> arguments = {a, b, c, d, e, f, g, h, i, j, k, l, m};

    std::copy(arguments.begin(), arguments.end(), seen);
    return 77;
}

// Weak, so that it is never inlined.
[[gnu::weak]] int cublasSetStream_v2(void *, void *)
{
    if (mock_callback)
        mock_callback();
    return 0;
}

// Compiles to a jump, so that the inner call seems to come from the program.
int cublasSetMathMode(void *handle, int)
{
    return cublasSetStream_v2(handle, nullptr);
}

int cublasSetPointerMode_v2(void *handle, int)
{
    int status = 0;

    std::thread([&] { status = cublasSetStream_v2(handle, nullptr); }).join();
    return status;
}

// Too short for a jump, with the next function straight after it.
asm(".globl cublasSetAtomicsMode\n"
    ".type cublasSetAtomicsMode, @function\n"
    "cublasSetAtomicsMode: xor %eax, %eax; ret; push %rbp; pop %rbp; ret");
#elif defined(MOCK_curand)
int curandGenerateNormal(void *, float *seen, size_t count, float mean, float deviation)
{
    seen[0] = mean;
    seen[1] = deviation;
    return static_cast<int>(count);
}

int curandGenerateNormalDouble(void *, double *seen, size_t count, double mean, double deviation)
{
    seen[0] = mean;
    seen[1] = deviation;
    return static_cast<int>(count);
}
#else
int ncclCommInitRank(UniqueId *seen, int count, UniqueId id, int rank)
{
    *seen = id;
    return count * 100 + rank;
}
#endif
