gpufault_test_program(bench_sites SOURCES sites.c LIBRARIES CUDA::cudart)
