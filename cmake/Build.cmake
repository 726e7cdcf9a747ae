# Settings that every folder of the project builds with.

# GPU machines are often years behind, so the code keeps to the part of C23 that GCC 13 has.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13 OR
   CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
    message(FATAL_ERROR "gpufault is written in C23 for GCC 16, and needs at least GCC 13 or "
        "clang 19; this is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
endif()
if(NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/injector/arch/${CMAKE_SYSTEM_PROCESSOR})
    message(FATAL_ERROR "gpufault has no code for the processor ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gpufault)

# The build tree has the installed layout, so the command finds the injector in either.
set(GPUFAULT_BIN_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(GPUFAULT_LIB_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

find_package(PkgConfig REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# Gives `target` the warnings, visibility and sanitizers of the project's own code.
function(gpufault_own_code target)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE GPUFAULT_VERSION="${PROJECT_VERSION}")
    target_compile_options(${target} PRIVATE
        $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wshadow $<$<BOOL:${GPUFAULT_WERROR}>:-Werror>>)
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    if(GPUFAULT_SANITIZE)
        set(flags -fsanitize=${GPUFAULT_SANITIZE} -fno-sanitize-recover=all)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
        target_link_options(${target} PUBLIC $<BUILD_INTERFACE:-fsanitize=${GPUFAULT_SANITIZE}>)
    endif()
endfunction()

# Makes the current folder the static library gpufault_<name>, which sees only the folders and
# packages named after it.
function(gpufault_folder name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$|/arch/")
    file(GLOB for_processor CONFIGURE_DEPENDS arch/${CMAKE_SYSTEM_PROCESSOR}/*.c)
    list(APPEND sources ${for_processor})
    add_library(gpufault_${name} STATIC ${sources})
    target_include_directories(gpufault_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(gpufault_${name} PUBLIC ${ARGN})
    gpufault_own_code(gpufault_${name})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(gpufault_add_subfolders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
