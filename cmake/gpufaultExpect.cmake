# Runs one test of gpufault_add_test(). It is given COMMAND_LINE and QUOTED_MESSAGE as CMake code,
# and ENDING, an exit status or a signal's name.
cmake_minimum_required(VERSION 4.4)

cmake_language(EVAL CODE "
    set(pattern ${QUOTED_MESSAGE})
    execute_process(COMMAND ${COMMAND_LINE} RESULT_VARIABLE result
        OUTPUT_VARIABLE output ERROR_VARIABLE errors ECHO_OUTPUT_VARIABLE ECHO_ERROR_VARIABLE)")

set(expected "${ENDING}")
if(ENDING MATCHES "^[A-Z]")
    # CMake has words for a signal instead of its number, and they differ between versions.
    execute_process(COMMAND sh -c "ulimit -c 0; kill -s ${ENDING} $$" RESULT_VARIABLE expected)
    if(expected MATCHES "^[0-9]+$")
        message(FATAL_ERROR "SIG${ENDING} is ignored here, so it cannot be expected")
    endif()
endif()

if(result STREQUAL "125")
    message(FATAL_ERROR "gpufault failed the test, for the reason above")
elseif(NOT result STREQUAL expected)
    message(FATAL_ERROR "expected the ending '${expected}', but got '${result}'")
endif()

# The injector's own lines name the error, and must not pass for the program's message.
string(REGEX REPLACE "gpufault: [^\n]*\n" "" output "${output}\n${errors}")
if(NOT pattern STREQUAL "" AND NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "the program printed nothing that matches '${pattern}'")
endif()
