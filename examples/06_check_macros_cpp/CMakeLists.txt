add_executable(buffer buffer.cpp)
set_target_properties(buffer PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(buffer PRIVATE gpufault::check CUDA::cudart_static)

gpufault_add_test(NAME example.06_falls_back SPEC cudaMalloc:1:oom COMMAND buffer
    MESSAGE "falling back to managed memory" NO_LEAKS)
gpufault_add_test(NAME example.06_gives_up SPEC cudaDeviceSynchronize:1:fatal COMMAND buffer
    EXIT_CODE 2 MESSAGE "rank 0 must restart")
