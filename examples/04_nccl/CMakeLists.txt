add_executable(all_reduce all_reduce.c)
target_link_libraries(all_reduce PRIVATE CUDA::cudart_static ${NCCL_LIBRARY})
add_test(NAME example.04_nccl COMMAND all_reduce)
gpufault_enable(all_reduce DEVICE auto)
