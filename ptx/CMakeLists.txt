pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd liblz4)

# An archive as well as a shared library, so that the fuzzers can link it.
gpufault_folder(ptx PkgConfig::COMPRESSION m)
target_include_directories(gpufault_ptx PUBLIC include arch/${CMAKE_SYSTEM_PROCESSOR})
# Rows are read as whichever type an instruction names, and results must be exactly IEEE's.
target_compile_options(gpufault_ptx PRIVATE
    -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math)

# A sanitizer's checks keep the handlers from vectorising, and are slow to compile: one width will do.
if(GPUFAULT_SANITIZE)
    set_source_files_properties(vector/handlers.c PROPERTIES COMPILE_OPTIONS -O1)
    set_source_files_properties(run/rare.c PROPERTIES
        COMPILE_DEFINITIONS "handlers_avx2=handlers_plain;handlers_avx512=handlers_plain")
else()
    set_source_files_properties(vector/handlers.c PROPERTIES COMPILE_OPTIONS -O3)
    include(arch/${CMAKE_SYSTEM_PROCESSOR}/variants.cmake)
endif()
foreach(variant IN LISTS variants)
    add_library(gpufault_ptx_${variant} OBJECT vector/handlers.c)
    gpufault_own_code(gpufault_ptx_${variant})
    target_include_directories(gpufault_ptx_${variant} PRIVATE
        $<TARGET_PROPERTY:gpufault_ptx,INCLUDE_DIRECTORIES>)
    target_compile_options(gpufault_ptx_${variant} PRIVATE
        $<TARGET_PROPERTY:gpufault_ptx,COMPILE_OPTIONS> ${flags_${variant}})
    target_compile_definitions(gpufault_ptx_${variant} PRIVATE HANDLERS=handlers_${variant})
    target_sources(gpufault_ptx PRIVATE $<TARGET_OBJECTS:gpufault_ptx_${variant}>)
endforeach()

add_library(gpufault_executor MODULE main.c)
target_link_libraries(gpufault_executor PRIVATE gpufault_ptx)
gpufault_own_code(gpufault_executor)
set_target_properties(gpufault_executor PROPERTIES
    OUTPUT_NAME gpufault_ptx LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault)
install(TARGETS gpufault_executor LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault)
