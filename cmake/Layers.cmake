# Makes a folder's subfolders into layers: static libraries that see only the layers beneath them.

# gpufault_layers(PREFIX BOTTOM...TOP [USES library...]): the targets PREFIX_<layer>, and PREFIX for
# the whole. A layer's headers are included as "<layer>/name.h". `arch` is the processor's folder.
function(gpufault_layers prefix)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
    set(beneath ${arg_USES})
    foreach(layer IN LISTS arg_UNPARSED_ARGUMENTS)
        set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
        if(layer STREQUAL "arch")
            string(APPEND folder /${CMAKE_SYSTEM_PROCESSOR})
        endif()
        file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.S)
        add_library(${prefix}_${layer} STATIC ${sources})
        gpufault_own_code(${prefix}_${layer})

        # The include path of a layer holds a link to that layer, and nothing else.
        set(view ${CMAKE_CURRENT_BINARY_DIR}/layers/${layer})
        file(MAKE_DIRECTORY ${view})
        file(CREATE_LINK ${folder} ${view}/${layer} SYMBOLIC)
        target_include_directories(${prefix}_${layer} PUBLIC ${view})
        target_link_libraries(${prefix}_${layer} PUBLIC ${beneath})
        set(beneath ${prefix}_${layer})
    endforeach()
    add_library(${prefix} ALIAS ${beneath})
endfunction()
