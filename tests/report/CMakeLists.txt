gpufault_test_program(report_launches SOURCES launches.cu)
target_compile_options(report_launches PRIVATE -g)
gpufault_python_tests()
