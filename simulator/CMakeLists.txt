file(GLOB data CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/catalog/imported/* ${PROJECT_SOURCE_DIR}/catalog/traits/*
    ${PROJECT_SOURCE_DIR}/catalog/tools/*.py tools/*.py)
set(lists simulator_models.def simulator_functions.def simulator_driver_entries.def)
add_custom_command(OUTPUT ${lists}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/catalog/tools
        ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/list_models.py .
    DEPENDS ${data}
    COMMENT "Listing the simulated device's models")
add_custom_target(gpufault_simulator_lists DEPENDS ${lists})

gpufault_folder(simulator gpufault_catalog)
add_dependencies(gpufault_simulator gpufault_simulator_lists)
# Of the executor it takes only ptx.h.
target_include_directories(gpufault_simulator PRIVATE
    ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/ptx/include)
add_dependencies(gpufault_simulator gpufault_executor)

# The stand-in libcuda.so.1, for machines that have none.
add_library(gpufault_driver_stub SHARED driver_stub/main.c)
target_link_libraries(gpufault_driver_stub PRIVATE gpufault_catalog_lists)
add_dependencies(gpufault_driver_stub gpufault_simulator_lists)
target_include_directories(gpufault_driver_stub PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(gpufault_driver_stub PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault)
