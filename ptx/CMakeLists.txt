pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd liblz4)

# An archive as well as a shared library, so that the fuzzers can link it.
gpufault_folder(ptx PkgConfig::COMPRESSION m)
target_include_directories(gpufault_ptx PUBLIC include)

add_library(gpufault_executor MODULE main.c)
target_link_libraries(gpufault_executor PRIVATE gpufault_ptx)
gpufault_own_code(gpufault_executor)
set_target_properties(gpufault_executor PROPERTIES
    OUTPUT_NAME gpufault_ptx LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault)
install(TARGETS gpufault_executor LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault)
