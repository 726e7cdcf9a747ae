add_executable(vector_add vector_add.cu)
add_test(NAME example.01_vector_add COMMAND vector_add)

# The only line that gpufault needs. DEVICE auto lets plain ctest pass with no GPU too.
gpufault_enable(vector_add DEVICE auto)
