# Each program of bugs/ is built with its bug and without (FIXED), and each of correct/ as it is:
# at -O0 and -O2, with the static and the shared runtime.
find_package(Threads REQUIRED)

set(CMAKE_CUDA_FLAGS_RELWITHDEBINFO "") # nvcc takes only one -O

foreach(level O0 O2)
    add_library(sweep_work_${level} STATIC work.cu)
    target_compile_options(sweep_work_${level} PRIVATE -${level} -g)
    set_target_properties(sweep_work_${level} PROPERTIES CUDA_RUNTIME_LIBRARY None)
endforeach()

function(sweep_program name source level fixed)
    add_library(${name}.${level} OBJECT ${source})
    target_compile_options(${name}.${level} PRIVATE -${level} -g)
    target_compile_definitions(${name}.${level} PRIVATE FIXED=${fixed} _GNU_SOURCE)
    target_include_directories(${name}.${level} PRIVATE .)
    target_link_libraries(${name}.${level} PRIVATE CUDA::toolkit gpufault::check)
    foreach(runtime IN LISTS ARGN)
        gpufault_test_program(${name}.${level}.${runtime}
            LIBRARIES ${name}.${level} sweep_work_${level} -Wl,--as-needed CUDA::${runtime}
                CUDA::curand CUDA::cuda_driver ${NCCL_LIBRARY} gpufault::check Threads::Threads)
        set_target_properties(${name}.${level}.${runtime} PROPERTIES CUDA_RUNTIME_LIBRARY None)
        add_dependencies(sweep_programs ${name}.${level}.${runtime})
    endforeach()
endfunction()

add_custom_target(sweep_programs)
file(GLOB sources CONFIGURE_DEPENDS bugs/* correct/* programs/*)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    if(source MATCHES "/programs/[^/]*$")
        sweep_program(sweep.${stem} ${source} O2 0 cudart)
        continue()
    endif()
    foreach(level O0 O2)
        sweep_program(sweep.${stem} ${source} ${level} 0 cudart cudart_static)
        if(source MATCHES "/bugs/[^/]*$")
            sweep_program(sweep.${stem}.fixed ${source} ${level} 1 cudart cudart_static)
        endif()
    endforeach()
endforeach()

sweep_program(sweep.no_unwind_tables correct/exits_with_memory.c O2 0 cudart)
target_compile_options(sweep.no_unwind_tables.O2 PRIVATE -fno-asynchronous-unwind-tables)

add_library(sweep_extension MODULE scripted/extension.c)
target_include_directories(sweep_extension PRIVATE .)
target_link_libraries(sweep_extension PRIVATE CUDA::cudart)
set_target_properties(sweep_extension PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_TEST_BIN_DIR})

gpufault_python_tests()
