find_library(ZYDIS_LIBRARY Zydis REQUIRED)

add_compile_options($<$<COMPILE_LANGUAGE:C>:-ftls-model=initial-exec>)
gpufault_layers(gpufault_injector
    arch base intercept stack ledger device rules effects record files fork lifetime
    USES gpufault_protocol gpufault_binary gpufault_simulator ${ZYDIS_LIBRARY})

file(GLOB api CONFIGURE_DEPENDS api/*.c)
add_library(gpufault_inject SHARED main.c dispatch.c unknown_exports.c ${api})
add_library(gpufault::inject ALIAS gpufault_inject)
gpufault_own_code(gpufault_inject)
target_include_directories(gpufault_inject PRIVATE .)
target_link_libraries(gpufault_inject PRIVATE gpufault_injector)
target_include_directories(gpufault_inject INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Patched code jumps into the library, so it can never be unloaded. A program that only wants to
# obey FAULT_SPEC calls nothing in it, and must be told to keep it.
target_link_options(gpufault_inject
    PRIVATE -static-libgcc LINKER:-z,nodelete,-z,defs
    INTERFACE LINKER:--no-as-needed)
set_target_properties(gpufault_inject PROPERTIES
    OUTPUT_NAME gpufault EXPORT_NAME inject LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR})
