add_executable(recover recover.c)
target_link_libraries(recover PRIVATE gpufault::inject CUDA::cudart_static)
add_test(NAME example.10_inject_api COMMAND recover)
