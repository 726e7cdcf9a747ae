find_package(Threads REQUIRED)
add_executable(cache cache.c)
target_link_libraries(cache PRIVATE gpufault::inject CUDA::cudart_static Threads::Threads)

add_test(NAME example.11_fail_and_repeat COMMAND cache)
add_test(NAME example.11_finds_kept_lock COMMAND cache keep-lock)
add_test(NAME example.11_finds_stale_cache COMMAND cache half-update)
set_tests_properties(example.11_finds_kept_lock PROPERTIES
    PASS_REGULAR_EXPRESSION "after cudaMalloc failed, the lock was kept")
set_tests_properties(example.11_finds_stale_cache PROPERTIES
    PASS_REGULAR_EXPRESSION "after cudaMemcpy failed, the cache is stale")
