# scripts/fuzz builds these with clang. Any other build only compiles them.
add_library(fuzz_parsers OBJECT parsers.c)
target_link_libraries(fuzz_parsers PUBLIC gpufault_runner)
gpufault_own_code(fuzz_parsers)

if(GPUFAULT_SANITIZE MATCHES fuzzer)
    add_custom_target(fuzzers)
    foreach(parser spec log report accepted recording elf)
        add_executable(fuzz_${parser})
        target_link_libraries(fuzz_${parser} PRIVATE fuzz_parsers)
        target_link_options(fuzz_${parser} PRIVATE
            -fsanitize=fuzzer LINKER:--defsym=LLVMFuzzerTestOneInput=fuzz_${parser})
        add_dependencies(fuzzers fuzz_${parser})
    endforeach()
endif()
