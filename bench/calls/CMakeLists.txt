find_library(FIU_LIBRARY fiu)

gpufault_test_program(bench_calls SOURCES calls.cu LIBRARIES CUDA::curand)
if(FIU_LIBRARY)
    target_compile_definitions(bench_calls PRIVATE FIU_ENABLE)
    target_link_libraries(bench_calls PRIVATE ${FIU_LIBRARY})
endif()
