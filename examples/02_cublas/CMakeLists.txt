add_executable(multiply multiply.c)
target_link_libraries(multiply PRIVATE CUDA::cudart_static CUDA::cublas)
add_test(NAME example.02_cublas COMMAND multiply)
gpufault_enable(multiply DEVICE auto)
