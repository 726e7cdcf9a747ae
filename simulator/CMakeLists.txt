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
# The folders that are libraries of their own.
get_target_property(sources gpufault_simulator SOURCES)
list(FILTER sources EXCLUDE REGEX "/simulator/(nvml/stand_in|libraries/algebra/solver)/")
set_property(TARGET gpufault_simulator PROPERTY SOURCES ${sources})
add_dependencies(gpufault_simulator gpufault_simulator_lists)
# Of the executor it takes only ptx.h.
target_include_directories(gpufault_simulator PRIVATE
    ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/ptx/include ${PROJECT_SOURCE_DIR}/include)
add_dependencies(gpufault_simulator gpufault_executor)

# Their loops vectorise only once each type and stride has a copy of its own.
set_property(SOURCE libraries/algebra/elements.c nccl/reduction.c
    PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# The stand-in libcuda.so.1, for machines that have none.
add_library(gpufault_driver_stub SHARED driver_stub/main.c)
target_link_libraries(gpufault_driver_stub PRIVATE gpufault_catalog_lists)
add_dependencies(gpufault_driver_stub gpufault_simulator_lists)
target_include_directories(gpufault_driver_stub PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(gpufault_driver_stub PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault)

# The stand-in libnvidia-ml.so.1, beside it.
file(GLOB sources CONFIGURE_DEPENDS nvml/stand_in/*.c)
add_library(gpufault_nvml_stub SHARED ${sources})
target_link_libraries(gpufault_nvml_stub PRIVATE gpufault_driver_stub)
target_include_directories(gpufault_nvml_stub PRIVATE .)
gpufault_own_code(gpufault_nvml_stub)
set_target_properties(gpufault_nvml_stub PROPERTIES
    OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault
    C_VISIBILITY_PRESET default INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS gpufault_nvml_stub
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault NAMELINK_SKIP)
# Whatever builds the injector builds what it loads.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}
    CALL add_dependencies gpufault_inject gpufault_nvml_stub)

# The arithmetic of cuBLAS, which is loaded at its first use. BLIS is inside it and hidden, so that it
# is neither a dependency of the packages nor mixed up with a BLAS of the program's own.
find_library(BLIS_LIBRARY libblis.a PATH_SUFFIXES blis-serial REQUIRED)
find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis REQUIRED)
add_library(gpufault_blas MODULE libraries/algebra/solver/main.c libraries/algebra/solver/lu.c)
target_include_directories(gpufault_blas PRIVATE .)
target_include_directories(gpufault_blas SYSTEM PRIVATE ${BLIS_INCLUDE_DIR})
target_link_libraries(gpufault_blas PRIVATE ${BLIS_LIBRARY} m)
target_link_options(gpufault_blas PRIVATE LINKER:--exclude-libs,ALL,--gc-sections,-z,defs)
gpufault_own_code(gpufault_blas)
set_target_properties(gpufault_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUFAULT_LIB_DIR}/gpufault)
install(TARGETS gpufault_blas LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault)
add_dependencies(gpufault_simulator gpufault_blas)
set(blis_licence /usr/share/doc/libblis-serial-dev/copyright)
if(EXISTS ${blis_licence})
    file(REAL_PATH ${blis_licence} blis_licence)
endif()
install(FILES ${blis_licence} TYPE DOC RENAME BLIS.copyright OPTIONAL)
