gpufault_test_program(side_effects SOURCES side_effects.c LIBRARIES CUDA::cudart_static)
target_compile_definitions(side_effects PRIVATE _GNU_SOURCE)

gpufault_test_program(writes_files SOURCES writes_files.c LIBRARIES CUDA::cudart)

gpufault_test_program(waits SOURCES waits.c LIBRARIES CUDA::cudart)

add_library(mock_driver SHARED mock_driver.c)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
gpufault_test_program(uses_mock_driver SOURCES uses_mock_driver.c LIBRARIES mock_driver)

gpufault_python_tests()
