gpufault_test_program(conformance
    SOURCES aftermath.cu conformance.cu failed_calls.cu lost_context.cu scopes.cu
    LIBRARIES gpufault::inject CUDA::cuda_driver CUDA::cublas CUDA::cublasLt CUDA::curand
        CUDA::cusparse CUDA::cusolver CUDA::cufft ${NCCL_LIBRARY})
# Without this a kernel's assert would be compiled out.
target_compile_options(conformance PRIVATE -UNDEBUG)

gpufault_python_tests()
