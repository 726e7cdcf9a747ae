gpufault_test_program(side_effects SOURCES side_effects.c LIBRARIES CUDA::cudart_static)
target_compile_definitions(side_effects PRIVATE _GNU_SOURCE)

gpufault_test_program(writes_files SOURCES writes_files.c LIBRARIES CUDA::cudart)

gpufault_test_program(waits SOURCES waits.c LIBRARIES CUDA::cudart)

gpufault_python_tests()
