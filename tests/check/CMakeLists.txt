# Makes CMake name the standard, which clang-tidy would otherwise take for C++14.
set(CMAKE_CXX_EXTENSIONS OFF)

# A Check program: (name source library...).
function(check_suite name source)
    gpufault_test_program(check.${name} SOURCES ${source} LIBRARIES unit_main gpufault::check ${ARGN})
    gpufault_own_code(check.${name})
    gpufault_own_test(check.${name} check.${name})
endfunction()

check_suite(macros test_macros.c CUDA::cudart_static)
check_suite(macros_cxx test_macros_cxx.cpp CUDA::cudart_static)
check_suite(reports test_reports.c gpufault_catalog_lists CUDA::toolkit)

set(injected gpufault::inject CUDA::cudart_static CUDA::cublas CUDA::curand CUDA::cusparse
    ${NCCL_LIBRARY})
check_suite(policies test_policies.c ${injected})
check_suite(policies_ndebug test_policies.c ${injected})
check_suite(exceptions test_exceptions.cpp ${injected})

foreach(name migration migration_ndebug)
    gpufault_test_program(${name} SOURCES migration.cpp
        LIBRARIES gpufault::check CUDA::cudart_static CUDA::cublas)
endforeach()

# The build type does not decide what GF_CHECK_DEBUG does here.
set_property(TARGET check.macros check.macros_cxx check.policies migration
    APPEND PROPERTY COMPILE_OPTIONS -UNDEBUG)
set_property(TARGET check.policies_ndebug migration_ndebug APPEND PROPERTY COMPILE_OPTIONS -DNDEBUG)

# test_building.py compiles this itself. As a target it is linted too.
add_library(check_every_form OBJECT every_form.c)
target_link_libraries(check_every_form PRIVATE gpufault::check CUDA::toolkit)

gpufault_python_tests()
