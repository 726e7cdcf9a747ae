add_executable(hash_table hash_table.cpp)
target_compile_options(hash_table PRIVATE -g)
target_link_libraries(hash_table PRIVATE CUDA::cudart_static gpufault::check)

add_test(NAME example.08_noexcept COMMAND gpufault::cli sweep -- $<TARGET_FILE:hash_table>)
set_tests_properties(example.08_noexcept PROPERTIES
    PASS_REGULAR_EXPRESSION "exception reached HashTable::HashTable")
