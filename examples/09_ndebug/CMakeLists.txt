foreach(build debug release)
    add_executable(upload_${build} upload.c)
    target_link_libraries(upload_${build} PRIVATE CUDA::cudart_static gpufault::check)
    add_test(NAME example.09_ndebug.${build}
        COMMAND gpufault::cli sweep -- $<TARGET_FILE:upload_${build}>)
endforeach()
target_compile_options(upload_debug PRIVATE -g -UNDEBUG)
target_compile_options(upload_release PRIVATE -g -DNDEBUG)
set_tests_properties(example.09_ndebug.release PROPERTIES
    PASS_REGULAR_EXPRESSION "as if the call had worked")
