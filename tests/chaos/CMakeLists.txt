gpufault_test_program(chaos_subject SOURCES subject.c LIBRARIES CUDA::cudart)
target_compile_options(chaos_subject PRIVATE -O0 -g)
gpufault_python_tests()
