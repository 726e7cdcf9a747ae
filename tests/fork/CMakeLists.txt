gpufault_test_program(side_effects SOURCES side_effects.c LIBRARIES CUDA::cudart_static)
target_compile_definitions(side_effects PRIVATE _GNU_SOURCE)

gpufault_python_tests()
