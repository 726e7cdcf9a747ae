# What is installed, and how other projects find it. Every installed path is relative to another,
# so that the prefix can be moved.

include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultEnable.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultTests.cmake OPTIONAL)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gpufault)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpufault)
set(public_targets gpufault_cli gpufault_inject gpufault_check)

install(TARGETS ${public_targets} EXPORT gpufault RUNTIME_DEPENDENCY_SET dependencies)
install(DIRECTORY include/gpufault TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET gpufault_driver_stub)
    install(TARGETS gpufault_driver_stub
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault NAMELINK_SKIP)
endif()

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

# The tarball and the wheel bring the libraries that a plain system lacks, as the component
# `bundled`. The older kind of search path is used because it also serves those libraries' own needs.
set(bundled_dir ${CMAKE_INSTALL_LIBDIR}/gpufault/bundled)
file(RELATIVE_PATH bin_to_bundled /${CMAKE_INSTALL_BINDIR} /${bundled_dir})
set_property(TARGET gpufault_cli PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_bundled})
set_property(TARGET gpufault_inject PROPERTY INSTALL_RPATH $ORIGIN/gpufault/bundled)
target_link_options(gpufault_cli PRIVATE LINKER:--disable-new-dtags)
target_link_options(gpufault_inject PRIVATE LINKER:--disable-new-dtags)
install(RUNTIME_DEPENDENCY_SET dependencies DESTINATION ${bundled_dir}
    COMPONENT bundled EXCLUDE_FROM_ALL
    PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so)")
