add_executable(stage stage.c)
target_link_libraries(stage PRIVATE CUDA::cudart_static)

gpufault_add_test(NAME example.15_exits SPEC cudaMalloc:1:oom COMMAND stage
    EXIT_CODE 2 MESSAGE "not enough memory" NO_LEAKS)
gpufault_add_test(NAME example.15_aborts SPEC @copy:1:fatal COMMAND stage
    SIGNAL SIGABRT MESSAGE "cannot copy: cudaErrorIllegalAddress")
gpufault_add_sweep(NAME example.15_sweep COMMAND stage)
