# compare.py builds the benchmark itself. This keeps its C code compiling and linted.
add_library(check_bench_timer OBJECT timer.c)
target_link_libraries(check_bench_timer PRIVATE gpufault::check CUDA::toolkit)
gpufault_own_code(check_bench_timer)
