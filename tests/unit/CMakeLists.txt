add_library(unit_main STATIC main.c)
target_include_directories(unit_main PUBLIC .)
target_link_libraries(unit_main PUBLIC PkgConfig::CHECK)

gpufault_add_subfolders()
