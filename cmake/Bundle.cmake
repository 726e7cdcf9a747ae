# The packages that CPack makes. The tarball and the wheel bring the libraries that a plain system
# lacks, as the component `bundled`; the .deb depends on Debian's instead.

set(bundled_dir ${CMAKE_INSTALL_LIBDIR}/gpufault/bundled)
file(RELATIVE_PATH bin_to_bundled /${CMAKE_INSTALL_BINDIR} /${bundled_dir})
set_property(TARGET gpufault_cli PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_bundled})
set_property(TARGET gpufault_inject PROPERTY INSTALL_RPATH $ORIGIN/gpufault/bundled)
# Otherwise the build tree's search path is padded with empty entries, which mean the current folder.
set_property(TARGET gpufault_cli gpufault_inject PROPERTY BUILD_WITH_INSTALL_RPATH ON)
# The older kind of search path also serves the bundled libraries' own needs.
target_link_options(gpufault_cli PRIVATE LINKER:--disable-new-dtags)
target_link_options(gpufault_inject PRIVATE LINKER:--disable-new-dtags)

# The modules that the injector loads when a program needs them, such as the executor of kernels.
set(module_files)
foreach(folder ptx simulator)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type STREQUAL "MODULE_LIBRARY")
            set_target_properties(${target} PROPERTIES
                INSTALL_RPATH $ORIGIN/bundled BUILD_WITH_INSTALL_RPATH ON)
            target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
            string(APPEND module_files " [[$<TARGET_FILE:${target}>]]")
        endif()
    endforeach()
endforeach()

install(CODE "
    set(modules ${module_files})
    set(command [[$<TARGET_FILE:gpufault_cli>]])
    set(injector [[$<TARGET_FILE:gpufault_inject>]])
    set(destination \"\${CMAKE_INSTALL_PREFIX}/${bundled_dir}\")
    include([[${CMAKE_CURRENT_LIST_DIR}/InstallBundled.cmake]])"
    COMPONENT bundled EXCLUDE_FROM_ALL)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_PACKAGE_CONTACT "The gpufault maintainers")
    set(CPACK_PACKAGE_FILE_NAME gpufault-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_STRIP_FILES ON)
    set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
    set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
    set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    include(CPack)
endif()
