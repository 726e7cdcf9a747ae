/* Tells a status's library from its type, and reaches that library's own functions.
 * Private, as is every name that ends in an underscore. */
#pragma once

/* For each library: its name in the catalog, its status type, its status for success, and the
 * include guard of the header that declares them. cuBLASLt shares cuBLAS's statuses. */
#define GF_LIBRARIES_(X, argument)                                                                 \
    X(argument, runtime, cudaError_t, cudaSuccess, __DRIVER_TYPES_H__)                             \
    X(argument, driver, CUresult, CUDA_SUCCESS, __cuda_cuda_h__)                                   \
    X(argument, cublas, cublasStatus_t, CUBLAS_STATUS_SUCCESS, CUBLAS_API_H_)                      \
    X(argument, curand, curandStatus_t, CURAND_STATUS_SUCCESS, CURAND_H_)                          \
    X(argument, nccl, ncclResult_t, ncclSuccess, NCCL_H_)                                          \
    X(argument, cusparse, cusparseStatus_t, CUSPARSE_STATUS_SUCCESS, CUSPARSE_H_)                  \
    X(argument, cusolver, cusolverStatus_t, CUSOLVER_STATUS_SUCCESS, CUSOLVER_COMMON_H_)           \
    X(argument, cufft, cufftResult, CUFFT_SUCCESS, _CUFFT_H_)                                      \
    X(argument, cudnn, cudnnStatus_t, CUDNN_STATUS_SUCCESS, CUDNN_GRAPH_H_)                        \
    X(argument, nvrtc, nvrtcResult, NVRTC_SUCCESS, __NVRTC_H__)

#define GF_ENUMERATOR_(unused, name, ...) gf_library_##name##_,
enum gf_library_ { gf_no_library_, GF_LIBRARIES_(GF_ENUMERATOR_, ~) gf_library_count_ };

#define GF_NOT_A_STATUS_                                                                           \
    "gpufault: a check needs the status of a GPU call, such as a cudaError_t, and not an integer"

#ifdef __cplusplus

#define GF_NULL_ nullptr

/* An enum is known by an enumerator, so no vendor's type needs to be declared before this. */
#define GF_OVERLOAD_(unused, name, type, success, guard)                                           \
    template <class gf_type>                                                                       \
    constexpr gf_library_ gf_library_of_(gf_type *, decltype(gf_type::success) = {})               \
    {                                                                                              \
        return gf_library_##name##_;                                                               \
    }

GF_LIBRARIES_(GF_OVERLOAD_, ~)

constexpr gf_library_ gf_library_of_(const void *)
{
    return gf_no_library_;
}

#define GF_LIBRARY_OF_(status) gf_library_of_(static_cast<decltype(status) *>(nullptr))
#define GF_REQUIRE_STATUS_(status)                                                                 \
    static_assert(GF_LIBRARY_OF_(status) != gf_no_library_, GF_NOT_A_STATUS_)

#else

#define GF_NULL_ ((void *)0)

/* Keeps what follows it only if `guard` expanded to nothing. That is decided where a check is used,
 * which is why the order of includes does not matter. */
#define GF_IF_INCLUDED_(guard) GF_SECOND_(GF_INCLUDED_##guard, GF_DROP_, ~)
#define GF_INCLUDED_ ~, GF_KEEP_
#define GF_SECOND_(...) GF_SECOND_OF_(__VA_ARGS__)
#define GF_SECOND_OF_(first, second, ...) second
#define GF_KEEP_(...) __VA_ARGS__
#define GF_DROP_(...)

/* `unsigned` is compatible with every enum that has no negative value, and is found out by
 * matching one of ours. */
#define GF_HAS_TYPE_(status, type) __builtin_types_compatible_p(__typeof__(status), type)
#define GF_CHOICE_(status, name, type, success, guard)                                             \
    GF_IF_INCLUDED_(guard)(GF_HAS_TYPE_(status, type) ? gf_library_##name##_ :)
#define GF_LIBRARY_OF_(status)                                                                     \
    (GF_HAS_TYPE_(status, enum gf_library_) ? gf_no_library_                                       \
                                            : GF_LIBRARIES_(GF_CHOICE_, status) gf_no_library_)
#define GF_REQUIRE_STATUS_(status)                                                                 \
    _Static_assert(GF_LIBRARY_OF_(status) != gf_no_library_, GF_NOT_A_STATUS_)

#endif

/* These are called from the user's file, since a static runtime is hidden from other modules and
 * each copy has its own last-error slot. They are weak, so a check never adds a library to the
 * link: a program may load the driver itself, or link cuBLASLt without cuBLAS. */
#define GF_VENDOR_(name) __attribute__((weakref(#name), nothrow))
static unsigned gf_runtime_peek_(void) GF_VENDOR_(cudaPeekAtLastError);
static unsigned gf_runtime_take_(void) GF_VENDOR_(cudaGetLastError);
static unsigned gf_driver_text_(unsigned, const char **) GF_VENDOR_(cuGetErrorString);
static const char *gf_runtime_text_(unsigned) GF_VENDOR_(cudaGetErrorString);
static const char *gf_cublas_text_(unsigned) GF_VENDOR_(cublasGetStatusString);
static const char *gf_nccl_text_(unsigned) GF_VENDOR_(ncclGetErrorString);
static const char *gf_cusparse_text_(unsigned) GF_VENDOR_(cusparseGetErrorString);
static const char *gf_cudnn_text_(unsigned) GF_VENDOR_(cudnnGetErrorString);
static const char *gf_nvrtc_text_(unsigned) GF_VENDOR_(nvrtcGetErrorString);

/* The vendor's words for a status, or NULL. */
static inline const char *gf_vendor_text_(enum gf_library_ gf_library, unsigned gf_code)
{
    const char *gf_text = GF_NULL_;
    const char *(*gf_describe)(unsigned) = gf_library == gf_library_runtime_    ? gf_runtime_text_
                                           : gf_library == gf_library_cublas_   ? gf_cublas_text_
                                           : gf_library == gf_library_nccl_     ? gf_nccl_text_
                                           : gf_library == gf_library_cusparse_ ? gf_cusparse_text_
                                           : gf_library == gf_library_cudnn_    ? gf_cudnn_text_
                                           : gf_library == gf_library_nvrtc_    ? gf_nvrtc_text_
                                                                                : GF_NULL_;

    if (gf_library == gf_library_driver_ && gf_driver_text_)
        gf_driver_text_(gf_code, &gf_text);
    return gf_describe ? gf_describe(gf_code) : gf_text;
}

/* A different error in the slot, such as that of a launch, has not been reported and must stay. */
static inline void gf_clear_last_error_(enum gf_library_ gf_library, unsigned gf_code)
{
    if (gf_library == gf_library_runtime_ && gf_runtime_peek_ && gf_runtime_take_ &&
        gf_runtime_peek_() == gf_code)
        gf_runtime_take_();
}
