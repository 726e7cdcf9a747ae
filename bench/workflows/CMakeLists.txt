find_package(Threads REQUIRED)

gpufault_test_program(bench_sites SOURCES sites.c LIBRARIES CUDA::cudart Threads::Threads)
gpufault_test_program(bench_products SOURCES products.c LIBRARIES CUDA::cudart_static CUDA::cublas)
gpufault_test_program(bench_api SOURCES api.c LIBRARIES CUDA::cudart_static gpufault::inject)
