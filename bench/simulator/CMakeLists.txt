gpufault_test_program(bench_simulator SOURCES costs.c LIBRARIES CUDA::cudart_static CUDA::cublas)
