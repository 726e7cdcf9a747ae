add_executable(transfer transfer.c)
target_link_libraries(transfer PRIVATE CUDA::cudart_static)
# Coverage comes from debug information.
target_compile_options(transfer PRIVATE -g)

add_test(NAME example.22_coverage COMMAND gpufault::cli sweep -- $<TARGET_FILE:transfer>)
set_tests_properties(example.22_coverage PROPERTIES
    PASS_REGULAR_EXPRESSION "4 of 7 lines with GPU calls tested")
