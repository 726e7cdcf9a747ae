add_executable(solver solver.cu)
add_executable(solver_fixed solver.cu)
target_compile_definitions(solver_fixed PRIVATE FIXED)

# With debug information, a finding has a file and a line.
target_compile_options(solver PRIVATE -g)
target_compile_options(solver_fixed PRIVATE -g)

add_test(NAME example.07_sweep COMMAND gpufault::cli sweep -- $<TARGET_FILE:solver>)
set_tests_properties(example.07_sweep PROPERTIES PASS_REGULAR_EXPRESSION "solver_open.* without releasing")
add_test(NAME example.07_sweep.fixed COMMAND gpufault::cli sweep -- $<TARGET_FILE:solver_fixed>)
