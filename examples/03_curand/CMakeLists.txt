add_executable(draw draw.c)
target_link_libraries(draw PRIVATE CUDA::cudart_static CUDA::curand)
add_test(NAME example.03_curand COMMAND draw)
gpufault_enable(draw DEVICE auto)
