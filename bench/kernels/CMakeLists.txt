gpufault_test_program(bench_kernels SOURCES kernels.cu LIBRARIES CUDA::cudart_static)
set_target_properties(bench_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
# The loops that the kernels are measured against are scalar.
set(CMAKE_CUDA_FLAGS_RELWITHDEBINFO "") # nvcc takes only one -O
target_compile_options(bench_kernels PRIVATE -O2 -Xcompiler=-fno-tree-vectorize)
