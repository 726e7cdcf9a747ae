set(CMAKE_CUDA_FLAGS_RELWITHDEBINFO "") # nvcc takes only one -O
gpufault_test_program(report_launches SOURCES launches.cu)
target_compile_options(report_launches PRIVATE -g -O2)
add_library(report_shapes_library SHARED shapes_library.cu)
target_compile_options(report_shapes_library PRIVATE -g -O2)
set_target_properties(report_shapes_library PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
function(shapes_program name runtime)
    gpufault_test_program(report_${name} SOURCES shapes.cu LIBRARIES report_shapes_library)
    target_compile_options(report_${name} PRIVATE -g ${ARGN})
    set_target_properties(report_${name} PROPERTIES CUDA_RUNTIME_LIBRARY ${runtime})
endfunction()
shapes_program(static Static -O0)
shapes_program(shared Shared -O2)
shapes_program(no_plt Shared -O2 -Xcompiler=-fno-plt)

gpufault_test_program(report_defects SOURCES defects.c LIBRARIES CUDA::cudart_static)
target_compile_options(report_defects PRIVATE -g -O0)

gpufault_python_tests()
