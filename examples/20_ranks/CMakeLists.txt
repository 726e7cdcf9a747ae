foreach(program train_hangs train_polls)
    add_executable(${program} train.c job.c)
    target_compile_options(${program} PRIVATE -g)
    target_link_libraries(${program} PRIVATE CUDA::cudart_static ${NCCL_LIBRARY} gpufault::check)
endforeach()
target_compile_definitions(train_polls PRIVATE POLLS)

add_test(NAME example.20_ranks.hangs COMMAND gpufault::cli sweep --device sim
    --quick --only @collective -- $<TARGET_FILE:train_hangs>)
set_tests_properties(example.20_ranks.hangs PROPERTIES
    PASS_REGULAR_EXPRESSION "is blocked in cudaStreamSynchronize")
add_test(NAME example.20_ranks.polls COMMAND gpufault::cli sweep --device sim
    --quick -- $<TARGET_FILE:train_polls>)
