file(GLOB data CONFIGURE_DEPENDS libraries.ini imported/* traits/* tools/*.py)
set(lists catalog_ids.h catalog_layouts.h catalog_statuses.def catalog_symbols.def catalog_tables.c)
add_custom_command(OUTPUT ${lists}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/generate.py .
    DEPENDS ${data}
    COMMENT "Generating the catalog")
add_custom_target(gpufault_catalog_generate DEPENDS ${lists})

# The generated lists alone, for code that must not link the tables.
add_library(gpufault_catalog_lists INTERFACE)
target_include_directories(gpufault_catalog_lists INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(gpufault_catalog_lists gpufault_catalog_generate)

gpufault_folder(catalog gpufault_catalog_lists)
target_sources(gpufault_catalog PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/catalog_tables.c)
