pkg_check_modules(RUNNER_PACKAGES REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68 jansson libdw)

# The C++ runtime is used only for its demangler.
gpufault_layers(gpufault_runner
    arch model process symbols coverage recording ctest engine judge sweep chaos report commands
    USES gpufault_protocol gpufault_binary PkgConfig::RUNNER_PACKAGES stdc++ m)

file(RELATIVE_PATH bin_to_lib ${GPUFAULT_BIN_DIR} ${GPUFAULT_LIB_DIR})
target_compile_definitions(gpufault_runner_process PRIVATE GPUFAULT_BIN_TO_LIB="${bin_to_lib}")

# Each commands/NAME_command.c is the command NAME.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands
    commands/*_command.c)
list(TRANSFORM commands REPLACE "(.*)_command.c" "COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.def CONTENT "${commands}")

add_executable(gpufault_cli main.c)
add_executable(gpufault::cli ALIAS gpufault_cli)
target_include_directories(gpufault_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gpufault_cli PRIVATE gpufault_runner)
gpufault_own_code(gpufault_cli)
set_target_properties(gpufault_cli PROPERTIES
    OUTPUT_NAME gpufault EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${GPUFAULT_BIN_DIR})

include(report/build.cmake)
include(help/build.cmake)
