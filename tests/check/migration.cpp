/* Each entry of the migration guide as a program would write it: migration ENTRY. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gpufault/check.h>

#include <cstdio>
#include <string_view>

static void *memory;
static cublasHandle_t blas;

static bool reserve() noexcept
{
    GF_CHECK_RETURN(false, cudaMalloc(&memory, 256));
    return true;
}

static void run(std::string_view entry)
{
    if (entry == "marian")
        GF_CHECK(cublasCreate(&blas));
    else if (entry == "marian-function")
        gf_check_at(cudaMalloc(&memory, 256), "allocate", "tensor.cu", 42, "grow");
    else if (entry == "dft-fe")
        GF_CHECK_EXIT(cudaMalloc(&memory, 256));
    else if (entry == "dft-fe-blas")
        GF_CHECK_LOG(cublasCreate(&blas));
    else if (entry == "openjij")
        GF_CHECK_DEBUG(cudaMalloc(&memory, 256));
    else if (entry == "ctran")
        GF_CHECK_THROW_WITH(gf::context().rank(2).communicator(0xbeef).description("tp"),
                            cudaMalloc(&memory, 256));
    else if (entry == "ctran-short")
        GF_CHECK_THROW(cudaMalloc(&memory, 256));
    else if (entry == "cucollections" && !reserve())
        std::printf("out of memory: %d; ", gf_last_failure()->out_of_memory);
}

int main(int, char **argv)
{
    try {
        run(argv[1]);
        std::printf("carried on");
    } catch (const std::exception &error) {
        std::printf("caught %s", error.what());
    }
    return 0;
}
