gpufault_test_program(algebra SOURCES algebra.c LIBRARIES CUDA::cudart_static CUDA::cublas CUDA::cublasLt CUDA::cusparse CUDA::cufft
    CUDA::curand)

gpufault_python_tests()
