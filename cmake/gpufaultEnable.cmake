# Makes a project's tests obey FAULT_SPEC, so that `FAULT_SPEC=... ctest` is the whole command.
include_guard(GLOBAL)

# Has every directory's tests read gpufaultCTest.cmake, whichever directory ctest is run in.
function(_gpufault_hook_directory directory)
    # First, since the other files declare the tests that GoogleTest and Catch2 discover.
    get_property(others DIRECTORY ${directory} PROPERTY TEST_INCLUDE_FILES)
    get_property(older DIRECTORY ${directory} PROPERTY TEST_INCLUDE_FILE)
    set_property(DIRECTORY ${directory} PROPERTY TEST_INCLUDE_FILE)
    set_property(DIRECTORY ${directory} PROPERTY
        TEST_INCLUDE_FILES ${CMAKE_BINARY_DIR}/gpufault-ctest/hook.cmake ${older} ${others})
    get_property(subdirectories DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
    foreach(subdirectory IN LISTS subdirectories)
        _gpufault_hook_directory(${subdirectory})
    endforeach()
endfunction()

function(_gpufault_hook_ctest)
    get_property(content GLOBAL PROPERTY GPUFAULT_CTEST_PROGRAMS)
    file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/gpufault-ctest/programs-$<CONFIG>.cmake
        CONTENT "${content}")
    set(configs ${CMAKE_CONFIGURATION_TYPES})
    if(NOT configs)
        set(configs "${CMAKE_BUILD_TYPE};")
    endif()
    set(hook "include_guard(GLOBAL)\nset(GPUFAULT_MARKS \"\${CMAKE_CURRENT_LIST_DIR}/marks\")\n")
    string(APPEND hook "set(GPUFAULT_CMAKE [==[${CMAKE_COMMAND}]==])\n")
    foreach(config IN LISTS configs)
        string(APPEND hook "include(\"\${CMAKE_CURRENT_LIST_DIR}/programs-${config}.cmake\" OPTIONAL)\n")
    endforeach()
    string(APPEND hook "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpufaultCTest.cmake]==])\n")
    file(WRITE ${CMAKE_BINARY_DIR}/gpufault-ctest/hook.cmake "${hook}")
    _gpufault_hook_directory(${CMAKE_SOURCE_DIR})
endfunction()

# `program` is a path, or ALL. `device` may be empty.
function(_gpufault_enable_program program device)
    get_property(is_hooked GLOBAL PROPERTY GPUFAULT_CTEST_PROGRAMS SET)
    if(NOT is_hooked)
        # An imported target may not be visible in the top directory, so its path is taken here.
        get_target_property(command gpufault::cli IMPORTED)
        if(command)
            get_target_property(command gpufault::cli LOCATION)
        else()
            set(command $<TARGET_FILE:gpufault::cli>)
        endif()
        # Of several configurations, the first that has been built.
        set_property(GLOBAL PROPERTY GPUFAULT_CTEST_PROGRAMS
            "if(NOT EXISTS \"\${GPUFAULT_COMMAND}\")\n  set(GPUFAULT_COMMAND [==[${command}]==])\nendif()\n")
        # Deferred twice, so that it follows the project's own deferred calls.
        cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR}
            CALL cmake_language DEFER CALL _gpufault_hook_ctest)
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY GPUFAULT_CTEST_PROGRAMS
        "set([==[GPUFAULT_DEVICE_OF_${program}]==] [==[${device}]==])\n")
endfunction()

# gpufault_enable(target... [DEVICE auto|sim|sim:N])
#
# Links the injector into the targets. DEVICE is what their tests use when FAULT_DEVICE is not set,
# with or without a spec.
function(gpufault_enable)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" DEVICE "")
    foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
        # The property, because a target takes only one of target_link_libraries()'s two forms.
        set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES gpufault::inject)
        get_target_property(type ${target} TYPE)
        if(type STREQUAL "EXECUTABLE")
            _gpufault_enable_program($<TARGET_FILE:${target}> "${arg_DEVICE}")
        else()
            # Any test may load a library.
            _gpufault_enable_program(ALL "${arg_DEVICE}")
        endif()
    endforeach()
endfunction()
