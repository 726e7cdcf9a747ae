foreach(name staging staging_fixed)
    add_executable(${name} staging.c)
    target_link_libraries(${name} PRIVATE CUDA::cudart_static)
    target_compile_options(${name} PRIVATE -g)
endforeach()
target_compile_definitions(staging_fixed PRIVATE FIXED)

set(chaos gpufault::cli chaos --seed 1 --runs 24 --)
add_test(NAME example.21_chaos COMMAND ${chaos} $<TARGET_FILE:staging>)
set_tests_properties(example.21_chaos PROPERTIES PASS_REGULAR_EXPRESSION
    "FAULT_SPEC=cudaMallocHost:1:2:site=[0-9a-f]+,cudaMallocManaged:1:2:site=[0-9a-f]+\n")
add_test(NAME example.21_chaos_fixed COMMAND ${chaos} $<TARGET_FILE:staging_fixed>)

# gpufault chaos would take the caller's FAULT_SPEC for its rules.
set_tests_properties(example.21_chaos example.21_chaos_fixed PROPERTIES
    ENVIRONMENT_MODIFICATION FAULT_SPEC=unset:)
