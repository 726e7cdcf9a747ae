add_executable(workspace workspace.c)
target_link_libraries(workspace PRIVATE gpufault::check CUDA::cudart_static CUDA::cublas)

gpufault_add_test(NAME example.05_open_fails SPEC cublasCreate:1:oom COMMAND workspace
    EXIT_CODE 1 MESSAGE "cannot open the workspace: CUBLAS_STATUS_ALLOC_FAILED" NO_LEAKS)
gpufault_add_test(NAME example.05_first_error_wins
    SPEC "cublasDestroy:1:CUBLAS_STATUS_INTERNAL_ERROR, cudaFree" COMMAND workspace
    EXIT_CODE 1 MESSAGE "cannot close the workspace: CUBLAS_STATUS_INTERNAL_ERROR")
