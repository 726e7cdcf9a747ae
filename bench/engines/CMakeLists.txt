gpufault_test_program(bench_products SOURCES products.c LIBRARIES CUDA::cudart_static CUDA::cublas)
