# A Check program: (name source library...).
function(check_suite name source)
    gpufault_test_program(check.${name} SOURCES ${source} LIBRARIES unit_main gpufault::check ${ARGN})
    gpufault_own_code(check.${name})
    gpufault_own_test(check.${name} check.${name})
endfunction()

check_suite(macros test_macros.c CUDA::cudart_static)
check_suite(macros_cxx test_macros_cxx.cpp CUDA::cudart_static)
check_suite(reports test_reports.c gpufault_catalog_lists CUDA::toolkit)

# test_building.py compiles this itself. As a target it is linted too.
add_library(check_every_form OBJECT every_form.c)
target_link_libraries(check_every_form PRIVATE gpufault::check CUDA::toolkit)

gpufault_python_tests()
