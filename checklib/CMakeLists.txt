add_library(gpufault_check STATIC context.c format.c report.c statuses.c)
add_library(gpufault::check ALIAS gpufault_check)
gpufault_own_code(gpufault_check)
target_include_directories(gpufault_check PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gpufault_check PRIVATE $<BUILD_INTERFACE:gpufault_catalog_lists>)
set_target_properties(gpufault_check PROPERTIES
    EXPORT_NAME check ARCHIVE_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR})
