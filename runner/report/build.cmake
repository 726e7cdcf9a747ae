# The page's style sheet, as the bytes of an array's initialiser.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.css)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT embedded/page.css.def CONTENT "${style}\n")
target_include_directories(gpufault_runner_report  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
