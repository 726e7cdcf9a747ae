# scripts/fuzz builds these with clang. Any other build only compiles them.
add_library(fuzz_parsers OBJECT parsers.c)
target_link_libraries(fuzz_parsers PUBLIC gpufault_runner)
gpufault_own_code(fuzz_parsers)

add_library(fuzz_kernels OBJECT kernels.c ${PROJECT_SOURCE_DIR}/ptx/main.c)
target_link_libraries(fuzz_kernels PUBLIC gpufault_ptx)
gpufault_own_code(fuzz_kernels)

if(GPUFAULT_SANITIZE MATCHES fuzzer)
    add_custom_target(fuzzers)
    foreach(parser spec log report accepted recording elf ptx)
        add_executable(fuzz_${parser})
        if(parser STREQUAL ptx)
            target_link_libraries(fuzz_ptx PRIVATE fuzz_kernels)
        else()
            target_link_libraries(fuzz_${parser} PRIVATE fuzz_parsers)
        endif()
        target_link_options(fuzz_${parser} PRIVATE
            -fsanitize=fuzzer LINKER:--defsym=LLVMFuzzerTestOneInput=fuzz_${parser})
        add_dependencies(fuzzers fuzz_${parser})
    endforeach()
endif()
