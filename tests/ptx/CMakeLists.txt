# A program of scenarios, which are found by name. `architectures` says what code it carries.
function(scenario_program name architectures)
    list(TRANSFORM ARGN PREPEND programs/)
    gpufault_test_program(${name} SOURCES programs/main.cpp ${ARGN} LIBRARIES CUDA::cudart_static)
    set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON CUDA_ARCHITECTURES ${architectures})
endfunction()

scenario_program(kernels 75-virtual language.cu templates.cu failures.cu)
scenario_program(kernels_for_debugging 90-virtual language.cu failures.cu)
# Its PTX is packed with LZ4, as CUDA 12 packs all.
target_compile_options(kernels_for_debugging PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-G --compress-mode=speed>)
scenario_program(kernels_without_ptx 90-real failures.cu)

gpufault_test_program(kernels_by_driver SOURCES programs/main.cpp programs/driver.cpp
    LIBRARIES CUDA::cuda_driver CUDA::nvrtc)
set_target_properties(kernels_by_driver PROPERTIES ENABLE_EXPORTS ON)

gpufault_python_tests()
