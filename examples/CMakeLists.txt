# Builds inside gpufault's own tree, or alone against an installed gpufault:
#
#   cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CUDA_STANDARD 20) # the newest that every supported nvcc takes
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
project(gpufault_examples LANGUAGES C CXX CUDA)

if(PROJECT_IS_TOP_LEVEL)
    find_package(gpufault REQUIRED)
    enable_testing()
endif()
find_package(CUDAToolkit REQUIRED)
include(FindNccl.cmake)

set(GPUFAULT_EXAMPLES "[0-9]*" CACHE STRING "Globs for the examples to build")
list(TRANSFORM GPUFAULT_EXAMPLES APPEND /CMakeLists.txt OUTPUT_VARIABLE globs)
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${globs})
foreach(example IN LISTS examples)
    cmake_path(GET example PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
