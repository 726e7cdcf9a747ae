/* Every macro with every library's status, for test_building.py to compile as C, C++ and CUDA. */

/* Names that a macro or an inline function might shadow. */
int status, err, error, code, site, text, library, context, failure, first, call, file, line;

/* As X11 has it. */
#define Status int

#include <gpufault/check.h>

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>
#include <nvrtc.h>

#ifdef __CUDACC__
__global__ void kernel(int, int) {}
#endif

int every_form(struct gf_failure *kept, size_t *size)
{
    GF_CHECK(cudaDeviceSynchronize());
    GF_CHECK_ABORT(cuCtxSynchronize());
    GF_CHECK_EXIT(cublasDestroy(NULL));
    GF_CHECK_LOG(cublasLtDestroy(NULL));
    GF_CHECK_DEBUG(curandDestroyGenerator(NULL));
    GF_CHECK_INTO(kept, ncclGroupEnd());
    GF_CHECK_RETURN(1, cusparseDestroy(NULL));
    GF_CHECK_GOTO(failed, cusolverDnDestroy(NULL));
    GF_CHECK(GF_EXPECT(CUFFT_INVALID_PLAN, cufftDestroy(0)));
    GF_CHECK(cudaSetDevice(GF_CHECK_LOG(cudnnDestroy(NULL))));
    gf_check_at(nvrtcGetPTXSize(NULL, size), "size", __FILE__, __LINE__, __func__);
#ifdef __CUDACC__
    kernel<<<1, 1>>>(1, 2);
#endif
    GF_CHECK_LAUNCH();
#ifdef __cpp_exceptions
    GF_CHECK_THROW(cudaDeviceSynchronize());
    GF_CHECK_THROW_WITH(gf::context().rank(1), ncclGroupEnd());
#endif
    if (code)
        GF_CHECK(cudaDeviceSynchronize());
    else
        GF_CHECK_LOG(cudaDeviceSynchronize());
    return 0;
failed:
    return 2;
}

#ifdef __cplusplus
template<class Function> struct checked {
    bool passed;

    explicit checked(Function function) noexcept : passed(GF_CHECK_LOG(function())) {}
    ~checked()
    {
        [] { GF_CHECK_DEBUG(cudaDeviceSynchronize()); }();
    }
};

bool in_templates()
{
    return checked(ncclGroupEnd).passed && checked(cudaDeviceSynchronize).passed;
}
#endif
