find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

add_test(NAME example.16_pytest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${PYTEST} -q -p gpufault.pytest_plugin -p no:cacheprovider)
set(environment
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../../python
    PYTHONDONTWRITEBYTECODE=1
    FAULT_LIBRARY=$<TARGET_FILE:gpufault::inject>
    CUDA_RUNTIME=$<TARGET_FILE:CUDA::cudart>)
set_tests_properties(example.16_pytest PROPERTIES ENVIRONMENT "${environment}")

# Python cannot load an injector that needs a sanitizer's runtime.
if(GPUFAULT_SANITIZE)
    set_tests_properties(example.16_pytest PROPERTIES DISABLED TRUE)
endif()
