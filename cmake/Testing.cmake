# How the project's own tests are built and declared.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CUDA_STANDARD 23) # not required, so an older nvcc gets the newest that it takes
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
enable_language(CXX CUDA)
if(CMAKE_CUDA_HOST_COMPILER_ID STREQUAL GNU AND CMAKE_CUDA_HOST_COMPILER_VERSION VERSION_LESS 14)
    set(CMAKE_CUDA_STANDARD 20) # with which nvcc takes no C++23
endif()
# nvcc's host compiler may be older than CXX, whose objects must not be linked with its libstdc++.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/gcc[0-9]*(/|$)")
enable_testing()

find_package(CUDAToolkit REQUIRED)
# The tests cannot tell this from the path of nvcc, which may be a wrapper script.
set(GPUFAULT_TOOLKIT ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT} CACHE INTERNAL "The CUDA toolkit's folder")
include(${PROJECT_SOURCE_DIR}/examples/FindNccl.cmake)
# CMake leaves these out of a CUDA program's search path, though the loader may not know them.
set(CMAKE_BUILD_RPATH ${CUDA_LIBRARY_FOLDERS})
find_program(PYTEST pytest HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

set(GPUFAULT_TEST_BIN_DIR ${PROJECT_BINARY_DIR}/tests/bin)

# Declares a test that the caller's FAULT_* variables do not reach. Status 77 skips it.
function(gpufault_own_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set(unset FAULT_SPEC FAULT_SPEC_FILE FAULT_KERNELS FAULT_DEVICE FAULT_SEED FAULT_LOG FAULT_MEMORY)
    list(TRANSFORM unset APPEND "=unset:")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION "${unset}" SKIP_RETURN_CODE 77 TIMEOUT 900)
    # These fill a real card, or count its free memory, so nothing else may be using it.
    if(EXISTS /dev/nvidiactl AND name MATCHES "^(conformance|simulator\\.probes|injector\\.gpu_frameworks)")
        set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
    endif()
endfunction()

# A program that tests run, built into tests/bin: (name SOURCES file... [LIBRARIES library...]).
function(gpufault_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPUFAULT_TEST_BIN_DIR})
endfunction()

# One Check program for each test_*.c of the current folder, linked with the given libraries.
# Each file defines add_tests(), declared in tests/unit/unit.h.
function(gpufault_unit_tests)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    file(GLOB sources CONFIGURE_DEPENDS test_*.c)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM stem)
        string(REGEX REPLACE "^test_" "${folder}." name ${stem})
        gpufault_test_program(unit.${name} SOURCES ${source} LIBRARIES unit_main ${ARGN})
        gpufault_own_code(unit.${name})
        gpufault_own_test(unit.${name} unit.${name})
    endforeach()
endfunction()

# One test for each test_*.py of the current folder. Those named test_gpu_*.py need a GPU.
function(gpufault_python_tests)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    file(GLOB sources CONFIGURE_DEPENDS test_*.py)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM stem)
        string(REGEX REPLACE "^test_" "${folder}." name ${stem})
        gpufault_own_test(${name} ${PYTEST} -q ${source} --build=${PROJECT_BINARY_DIR})
        if(stem MATCHES "^test_gpu_")
            set_tests_properties(${name} PROPERTIES LABELS gpu)
        endif()
    endforeach()
endfunction()
