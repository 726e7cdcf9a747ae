# What is installed, and how other projects find it. Every installed path is relative to another,
# so that the prefix can be moved.

include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultEnable.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultTests.cmake)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpufault)
set(public_targets gpufault_cli gpufault_inject gpufault_check)

install(TARGETS ${public_targets} EXPORT gpufault)
install(DIRECTORY include/gpufault TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS gpufault_driver_stub
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault NAMELINK_SKIP)

# The build tree is a package too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${package_dir})
file(GLOB package_files CONFIGURE_DEPENDS cmake/gpufault*.cmake)
foreach(file IN LISTS package_files)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${package_dir}/ COPYONLY)
endforeach()
set(version_file ${PROJECT_BINARY_DIR}/${package_dir}/gpufaultConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
export(TARGETS ${public_targets} gpufault_catalog_lists NAMESPACE gpufault::
    FILE ${PROJECT_BINARY_DIR}/${package_dir}/gpufaultTargets.cmake)
install(EXPORT gpufault NAMESPACE gpufault:: FILE gpufaultTargets.cmake DESTINATION ${package_dir})
install(FILES ${package_files} ${version_file} DESTINATION ${package_dir})

function(gpufault_pkg_config pc_name pc_description pc_libraries)
    file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
    configure_file(cmake/pkg-config.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

gpufault_pkg_config(gpufault "Makes chosen GPU calls fail"
    "-Wl,-rpath,\${libdir} -Wl,--push-state,--no-as-needed,-lgpufault,--pop-state")
gpufault_pkg_config(gpufault-check "Check macros for GPU calls" -lgpufault_check)

include(${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake)
