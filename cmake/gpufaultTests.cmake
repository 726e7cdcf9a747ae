# CTest tests that inject faults. docs/unit-tests.md describes them.

cmake_policy(VERSION 4.4)

# Runs COMMAND with the faults of SPEC. Fails unless every rule fires and all that is expected holds.
#
#   gpufault_add_test(NAME name SPEC rules COMMAND program [argument...]
#       [EXIT_CODE status | SIGNAL name] [MESSAGE regex] [NO_LEAKS]
#       [FLAGS flag...] [WORKING_DIRECTORY folder])
function(gpufault_add_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg
        "NO_LEAKS" "NAME;SPEC;EXIT_CODE;SIGNAL;MESSAGE;WORKING_DIRECTORY" "COMMAND;FLAGS")
    _gpufault_require(gpufault_add_test NAME SPEC COMMAND)
    _gpufault_expected_ending(ending)
    set(leaks "")
    if(arg_NO_LEAKS)
        set(leaks --no-leaks)
    endif()
    _gpufault_command_line(command "run ${leaks} --spec [====[${arg_SPEC}]====]")
    add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
        COMMAND "${CMAKE_COMMAND}" "-DCOMMAND_LINE=${command}" "-DENDING=${ending}"
            "-DQUOTED_MESSAGE=[====[${arg_MESSAGE}]====]"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpufaultExpect.cmake")
    _gpufault_set_properties()
endfunction()

# Sweeps COMMAND. Fails on a finding, and when nothing could be judged.
#
#   gpufault_add_sweep(NAME name COMMAND program [argument...]
#       [FLAGS flag...] [WORKING_DIRECTORY folder])
function(gpufault_add_sweep)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;FLAGS")
    _gpufault_require(gpufault_add_sweep NAME COMMAND)
    _gpufault_command_line(command sweep)
    cmake_language(EVAL CODE "add_test(NAME \"\${arg_NAME}\"
        WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\" COMMAND ${command})")
    _gpufault_set_properties()
endfunction()

# The functions below read their caller's arg_* variables.

# A mistyped expectation must not turn into a test that expects less.
function(_gpufault_require caller)
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES FLAGS)
    foreach(keyword IN LISTS ARGN arg_KEYWORDS_MISSING_VALUES)
        if("${arg_${keyword}}" STREQUAL "")
            message(FATAL_ERROR "${caller}: ${keyword} needs a value")
        endif()
    endforeach()
endfunction()

# An exit status, or a signal's name with no "SIG".
function(_gpufault_expected_ending result)
    set(ending 0)
    if(DEFINED arg_SIGNAL)
        string(TOUPPER "${arg_SIGNAL}" ending)
        string(REGEX REPLACE "^SIG" "" ending "${ending}")
        if(NOT ending MATCHES "^(ABRT|ALRM|BUS|FPE|HUP|ILL|KILL|PIPE|SEGV|TERM|TRAP|USR1|USR2)$")
            message(FATAL_ERROR "gpufault_add_test: SIGNAL needs a name such as SIGABRT")
        elseif(DEFINED arg_EXIT_CODE OR arg_NO_LEAKS)
            message(FATAL_ERROR "gpufault_add_test: SIGNAL excludes EXIT_CODE and NO_LEAKS, "
                "which need the program to exit")
        endif()
    elseif(DEFINED arg_EXIT_CODE)
        set(ending "${arg_EXIT_CODE}")
        if(NOT ending MATCHES "^(0|[1-9][0-9]*)$" OR ending GREATER 255 OR ending MATCHES "^12[567]$")
            message(FATAL_ERROR "gpufault_add_test: EXIT_CODE must be from 0 to 255, and not "
                "125, 126 or 127, which mean that the fault did not fire or the program did not run")
        endif()
    endif()
    set(${result} ${ending} PARENT_SCOPE)
endfunction()

# The gpufault command as CMake code, each word in brackets, so that a semicolon or a quote in an
# argument stays what it is.
function(_gpufault_command_line result subcommand)
    set(code "[====[$<TARGET_FILE:gpufault::cli>]====] ${subcommand}")
    foreach(flag IN LISTS arg_FLAGS)
        string(APPEND code " [====[${flag}]====]")
    endforeach()
    string(APPEND code " --")
    set(is_program TRUE)
    foreach(word IN LISTS arg_COMMAND)
        # As in add_test(), the program may be a target, also one that is declared later.
        if(is_program AND word MATCHES "^[A-Za-z0-9_.:+-]+$")
            set(is_target "$<TARGET_EXISTS:${word}>")
            set(word "$<${is_target}:$<TARGET_FILE:${word}>>$<$<NOT:${is_target}>:${word}>")
        endif()
        set(is_program FALSE)
        string(APPEND code " [====[${word}]====]")
    endforeach()
    set(${result} "${code}" PARENT_SCOPE)
endfunction()

# These tests name their own faults, so `FAULT_SPEC=... ctest` must not add to them.
function(_gpufault_set_properties)
    set_tests_properties("${arg_NAME}" PROPERTIES
        LABELS gpufault ENVIRONMENT_MODIFICATION "FAULT_SPEC=unset:;FAULT_SPEC_FILE=unset:")
endfunction()
