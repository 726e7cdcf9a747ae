gpufault_test_program(bench_kernels SOURCES kernels.cu LIBRARIES CUDA::cudart_static)
set_target_properties(bench_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
# The loops that the kernels are measured against are scalar.
target_compile_options(bench_kernels PRIVATE -O2 -Xcompiler=-fno-tree-vectorize)
