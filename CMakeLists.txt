cmake_minimum_required(VERSION 4.4)
project(gpufault
    VERSION 0.1.0
    DESCRIPTION "Fault injection for GPU error paths"
    LANGUAGES C ASM)

option(GPUFAULT_BUILD_TESTS "Build the tests, examples and benchmarks (needs the CUDA toolkit)"
    ${PROJECT_IS_TOP_LEVEL})
option(GPUFAULT_WERROR "Treat compiler warnings as errors" OFF)
set(GPUFAULT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Build.cmake)
include(cmake/Layers.cmake)

foreach(folder catalog binary protocol ptx simulator injector runner checklib python)
    add_subdirectory(${folder})
endforeach()

include(cmake/Package.cmake)

if(GPUFAULT_BUILD_TESTS)
    include(cmake/Testing.cmake)
    foreach(folder tests examples bench)
        add_subdirectory(${folder})
    endforeach()
elseif(GPUFAULT_SANITIZE MATCHES fuzzer)
    add_subdirectory(tests/fuzz)
endif()
