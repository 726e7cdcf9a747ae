set(GPUFAULT_CUDA12 "" CACHE PATH "A CUDA 12 toolkit, for the tests that need both versions")
set(GPUFAULT_CUDA12_HOST_COMPILER g++ CACHE STRING "A compiler that CUDA 12's nvcc accepts")

# Each program here names the runtime that it links.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(steps_object OBJECT programs/steps.cu)
add_library(steps_per_thread_object OBJECT programs/steps.cu)
target_compile_options(steps_per_thread_object PRIVATE --default-stream=per-thread)
add_library(steps_lines_object OBJECT programs/steps.cu)
target_compile_options(steps_lines_object PRIVATE -g -O2)
set(steps $<TARGET_OBJECTS:steps_object>)

# steps_<name>: (name object library... link-flag...).
function(steps_program name object)
    gpufault_test_program(steps_${name} SOURCES programs/steps_main.c ${object} LIBRARIES ${ARGN})
    set_target_properties(steps_${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

function(steps_plugin name)
    add_library(steps_${name} MODULE ${steps})
    target_link_libraries(steps_${name} PRIVATE ${ARGN})
    set_target_properties(steps_${name} PROPERTIES
        LINKER_LANGUAGE CXX PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_TEST_BIN_DIR})
endfunction()

function(walk_program name)
    gpufault_test_program(walk_${name} SOURCES programs/walk.c LIBRARIES gpufault_catalog ${ARGN})
    target_compile_definitions(walk_${name} PRIVATE
        _GNU_SOURCE $<$<NOT:$<STREQUAL:${name},shared>>:WALK_STATIC_RUNTIME>)
endfunction()

steps_program(static ${steps} CUDA::cudart_static)
steps_program(shared ${steps} CUDA::cudart)
steps_program(stripped ${steps} CUDA::cudart_static -s)
steps_program(no_pie ${steps} CUDA::cudart_static -no-pie)
steps_program(profiled ${steps} CUDA::cudart_static -pg)
steps_program(asan ${steps} CUDA::cudart_static -fsanitize=address)
steps_program(linked ${steps} CUDA::cudart_static gpufault::inject)
steps_program(per_thread $<TARGET_OBJECTS:steps_per_thread_object> CUDA::cudart_static)
steps_program(lines $<TARGET_OBJECTS:steps_lines_object> CUDA::cudart_static)
steps_plugin(plugin CUDA::cudart_static)
steps_plugin(plugin_stripped CUDA::cudart_static -s)
steps_plugin(plugin_shared CUDA::cudart)
steps_plugin(plugin_unnoticed CUDA::cudart_static -Wl,-init=no_such_function)
gpufault_test_program(plugin_host SOURCES programs/plugin_host.c)
gpufault_test_program(plugin_host_profiled SOURCES programs/plugin_host.c LIBRARIES -pg)
target_compile_definitions(plugin_host PRIVATE _GNU_SOURCE)
target_compile_definitions(plugin_host_profiled PRIVATE _GNU_SOURCE)

walk_program(shared)
walk_program(static -Wl,-u,cudaMalloc CUDA::cudart_static)
walk_program(stripped -Wl,-u,cudaMalloc CUDA::cudart_static -s)

if(GPUFAULT_CUDA12)
    find_library(CUDART12_STATIC cudart_static NO_DEFAULT_PATH REQUIRED
        PATHS ${GPUFAULT_CUDA12}/targets/x86_64-linux/lib)
    cmake_path(GET CUDART12_STATIC PARENT_PATH cuda12_lib)
    set(steps12 ${CMAKE_CURRENT_BINARY_DIR}/steps12.o)
    add_custom_command(OUTPUT ${steps12} DEPENDS programs/steps.cu
        COMMAND ${GPUFAULT_CUDA12}/bin/nvcc -ccbin ${GPUFAULT_CUDA12_HOST_COMPILER}
            -arch=sm_75 -I${cuda12_lib}/../include -c -o ${steps12}
            ${CMAKE_CURRENT_SOURCE_DIR}/programs/steps.cu)
    add_custom_target(steps12_object DEPENDS ${steps12})
    steps_program(cuda12_static ${steps12} ${CUDART12_STATIC})
    steps_program(cuda12_stripped ${steps12} ${CUDART12_STATIC} -s)
    steps_program(cuda12_shared ${steps12} ${cuda12_lib}/libcudart.so.12)
    foreach(name static stripped shared)
        add_dependencies(steps_cuda12_${name} steps12_object)
    endforeach()
    walk_program(cuda12_static -Wl,-u,cudaMalloc ${CUDART12_STATIC})
    walk_program(cuda12_stripped -Wl,-u,cudaMalloc ${CUDART12_STATIC} -s)
endif()
file(GENERATE OUTPUT ${GPUFAULT_TEST_BIN_DIR}/toolkits.txt
    CONTENT "${CUDA_LIBRARY_FOLDERS}\n${cuda12_lib}\n")

gpufault_test_program(lasting_faults SOURCES programs/aftermath.c
    LIBRARIES CUDA::cudart_static CUDA::cuda_driver CUDA::cublas)
gpufault_test_program(threads SOURCES programs/threads.c LIBRARIES CUDA::curand)
gpufault_test_program(unasked
    SOURCES programs/unasked.c LIBRARIES CUDA::cudart_static ${NCCL_LIBRARY})
target_compile_definitions(unasked PRIVATE _GNU_SOURCE)
gpufault_test_program(nccl_faults
    SOURCES programs/nccl_faults.c LIBRARIES CUDA::cudart_static ${NCCL_LIBRARY})

foreach(library cublas curand nccl)
    add_library(mock_${library} SHARED programs/mock_vendor.cpp)
    target_compile_definitions(mock_${library} PRIVATE MOCK_${library})
    target_compile_options(mock_${library} PRIVATE -O2)
    set_target_properties(mock_${library} PROPERTIES OUTPUT_NAME ${library}-mock)
endforeach()
gpufault_test_program(abi SOURCES programs/abi.cpp LIBRARIES mock_cublas mock_curand mock_nccl -rdynamic)

gpufault_test_program(abi_static SOURCES programs/abi.cpp programs/mock_vendor.cpp
    LIBRARIES mock_curand mock_nccl -Wl,-u,cudaMalloc CUDA::cudart_static)
target_compile_definitions(abi_static PRIVATE MOCK_cublas)

gpufault_python_tests()
