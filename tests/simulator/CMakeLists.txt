file(GLOB probes CONFIGURE_DEPENDS probes/*.c probes/*.cu)
gpufault_test_program(probe SOURCES ${probes} LIBRARIES
    CUDA::cuda_driver CUDA::cublas CUDA::cublasLt CUDA::curand CUDA::cusparse CUDA::cusolver
    CUDA::cufft ${NCCL_LIBRARY})
target_compile_definitions(probe PRIVATE _GNU_SOURCE)
# A probe is found by its name.
set_target_properties(probe PROPERTIES ENABLE_EXPORTS ON)

gpufault_test_program(ranks SOURCES programs/ranks.c LIBRARIES CUDA::cudart_static ${NCCL_LIBRARY})
gpufault_test_program(driver_only SOURCES programs/driver_only.c LIBRARIES CUDA::cuda_driver)

foreach(program probe driver_only)
    target_compile_options(${program} PRIVATE
        "$<$<COMPILE_LANGUAGE:C>:SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/cuda13_names.h>")
endforeach()

gpufault_python_tests()
