add_executable(retry retry.cpp)
target_compile_features(retry PRIVATE cxx_std_17)
target_link_libraries(retry PRIVATE gpufault::inject CUDA::cudart_static)
add_test(NAME example.13_scope_guard COMMAND retry)
