add_executable(retry retry.cpp)
set_target_properties(retry PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(retry PRIVATE gpufault::inject CUDA::cudart_static)
add_test(NAME example.13_scope_guard COMMAND retry)
