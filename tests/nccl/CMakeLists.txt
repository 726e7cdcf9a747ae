gpufault_test_program(nccl_aftermath SOURCES aftermath.c LIBRARIES CUDA::cudart_static ${NCCL_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(nccl_aftermath PRIVATE _GNU_SOURCE)

gpufault_python_tests()
