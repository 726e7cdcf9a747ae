find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_executable(pipeline_test pipeline_test.c)
target_link_libraries(pipeline_test PRIVATE
    gpufault::inject gpufault::check CUDA::cudart_static PkgConfig::CHECK)

add_test(NAME example.12_check_fixture COMMAND pipeline_test)
add_test(NAME example.12_check_fixture_no_fork COMMAND pipeline_test)
set_tests_properties(example.12_check_fixture_no_fork PROPERTIES ENVIRONMENT CK_FORK=no)
