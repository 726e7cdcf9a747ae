# Makes CMake name the standard, which clang-tidy would otherwise take for C++14.
set(CMAKE_CXX_EXTENSIONS OFF)

gpufault_unit_tests(gpufault::inject CUDA::cudart)

gpufault_test_program(fixture_cases SOURCES fixture_cases.c
    LIBRARIES unit_main gpufault::inject CUDA::cudart_static)
gpufault_test_program(scope_cases SOURCES scope_cases.cpp
    LIBRARIES gpufault::inject CUDA::cudart_static)
gpufault_test_program(reset_then_compute SOURCES reset_then_compute.cu LIBRARIES gpufault::inject)
gpufault_own_code(fixture_cases)
gpufault_own_code(scope_cases)

# project/ builds this itself. As a target it is linted too.
add_library(unit_testing_ending OBJECT ending.c)
target_link_libraries(unit_testing_ending PRIVATE CUDA::toolkit)

gpufault_python_tests()
