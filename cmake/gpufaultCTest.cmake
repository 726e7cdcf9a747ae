# Read by ctest before any test is declared. It puts `gpufault run` in front of each test's command,
# so that under FAULT_SPEC a test either has a fault or is not shown as Passed.
#
# GPUFAULT_COMMAND is the gpufault to use. GPUFAULT_DEVICE_OF_<program> is defined for each enabled
# program, or for ALL. `gpufault sweep --ctest` sets GPUFAULT_SWEEP to a flag of its own.
cmake_policy(VERSION 4.4)
if(COMMAND _gpufault_launcher)
    return()
endif()

if(NOT GPUFAULT_SWEEP AND "$ENV{FAULT_SPEC}$ENV{FAULT_SPEC_FILE}" MATCHES "[^ \t\r\n]")
    # Each test that has a fault makes this file, and one more test looks for it at the end.
    string(RANDOM LENGTH 16 GPUFAULT_MARK)
    set(GPUFAULT_MARK "${GPUFAULT_MARKS}/${GPUFAULT_MARK}")
    file(MAKE_DIRECTORY "${GPUFAULT_MARKS}")
    add_test(gpufault.some_test_had_a_fault "${GPUFAULT_CMAKE}" "-DMARK=${GPUFAULT_MARK}"
        -P "${CMAKE_CURRENT_LIST_DIR}/gpufaultAnyFault.cmake")
    set_tests_properties(gpufault.some_test_had_a_fault PROPERTIES FIXTURES_CLEANUP gpufault)
endif()

# Sets `words` to CMake code for the calling function's arguments from `first` up to `end`. They go
# by reference, which keeps empty ones and semicolons as they are.
function(_gpufault_arguments first end)
    set(words "")
    while(first LESS end)
        string(APPEND words " \"\${ARGV${first}}\"")
        math(EXPR first "${first} + 1")
    endwhile()
    return(PROPAGATE words)
endfunction()

# Sets `launcher` to code for the flags that `gpufault run` needs for a test's command, or to nothing
# if the test is to run as it is.
function(_gpufault_launcher)
    set(launcher "")
    set(enabled FALSE)
    foreach(word IN ITEMS ALL ${ARGV})
        if(DEFINED "GPUFAULT_DEVICE_OF_${word}")
            set(enabled TRUE)
            set(device "${GPUFAULT_DEVICE_OF_${word}}")
        elseif(word MATCHES "/gpufaultExpect\\.cmake$")
            return(PROPAGATE launcher) # it brings its own faults
        endif()
    endforeach()
    if(ARGV0 MATCHES "(^|/)(gpufault|NOT_AVAILABLE)$")
        return(PROPAGATE launcher)
    endif()
    if(device AND "$ENV{FAULT_DEVICE}" STREQUAL "")
        string(APPEND launcher " --device=${device}")
    endif()
    if(GPUFAULT_SWEEP)
        string(APPEND launcher " \"\${GPUFAULT_SWEEP}\"")
    elseif(GPUFAULT_MARK)
        string(APPEND launcher " \"--mark=\${GPUFAULT_MARK}\"")
        if(NOT enabled)
            string(APPEND launcher " --no-preload")
        endif()
    elseif(enabled AND NOT "$ENV{FAULT_DEVICE}$ENV{FAULT_MEMORY}" STREQUAL "")
        string(APPEND launcher " ")
    endif()
    return(PROPAGATE launcher)
endfunction()

# CTest hides a passing test's output, so one in which no fault happened is shown as skipped. One
# that fails with no fault stays failed, unless its properties could make that a pass.
set(GPUFAULT_PROPERTIES SKIP_REGULAR_EXPRESSION "gpufault: this test is skipped")
set(GPUFAULT_WITHOUT_STATUS SKIP_REGULAR_EXPRESSION "gpufault: this test had no fault")
set(GPUFAULT_STATUS_OVERRULED "(^|;)(WILL_FAIL;(1|[Oo][Nn]|[YyTt][A-Za-z]*)|PASS_REGULAR_EXPRESSION)(;|$)")
if(GPUFAULT_MARK)
    list(APPEND GPUFAULT_PROPERTIES FIXTURES_REQUIRED gpufault)
endif()

function(add_test name command)
    # CTest looks for a bare name in the test's own folder first.
    if(NOT command MATCHES "/" AND EXISTS "./${command}" AND NOT IS_DIRECTORY "./${command}")
        set(ARGV1 "./${command}")
    endif()
    _gpufault_arguments(1 ${ARGC})
    cmake_language(EVAL CODE "_gpufault_launcher(${words})")
    if(launcher STREQUAL "")
        cmake_language(EVAL CODE "_add_test(\"\${name}\" ${words})")
        return()
    endif()
    cmake_language(EVAL CODE "_add_test(\"\${name}\" \"\${GPUFAULT_COMMAND}\" run
        \"--as-test=\${name}\" ${launcher} -- ${words})")
    _set_tests_properties("${name}" PROPERTIES ${GPUFAULT_PROPERTIES})
endfunction()

function(set_tests_properties)
    _gpufault_arguments(0 ${ARGC})
    if(ARGV MATCHES "${GPUFAULT_STATUS_OVERRULED}")
        string(APPEND words " \${GPUFAULT_WITHOUT_STATUS}")
    endif()
    cmake_language(EVAL CODE "_set_tests_properties(${words})")
endfunction()

# The command lists the tests with no fault, and then runs each under the launcher.
function(discover_tests)
    set(keywords COMMAND DISCOVERY_ARGS DISCOVERY_MATCH DISCOVERY_PROPERTIES TEST_NAME TEST_ARGS
        TEST_PROPERTIES)
    math(EXPR last "${ARGC} - 1")
    foreach(index RANGE ${last})
        if(ARGV${index} IN_LIST keywords)
            set(keyword ${ARGV${index}})
            continue()
        endif()
        string(APPEND given_${keyword} " \"\${ARGV${index}}\"")
        if(keyword STREQUAL "TEST_NAME")
            set(name "${ARGV${index}}")
        elseif(keyword STREQUAL "COMMAND")
            # Among TEST_ARGS a backslash would refer to the match.
            string(REPLACE "\\" "\\\\" escaped_${index} "${ARGV${index}}")
            string(APPEND escaped " \"\${escaped_${index}}\"")
        endif()
    endforeach()
    cmake_language(EVAL CODE "_gpufault_launcher(${given_COMMAND})")
    if(launcher STREQUAL "")
        _gpufault_arguments(0 ${ARGC})
        cmake_language(EVAL CODE "_discover_tests(${words})")
        return()
    endif()
    if(NOT ARGV MATCHES "${GPUFAULT_STATUS_OVERRULED}")
        set(GPUFAULT_WITHOUT_STATUS "")
    endif()
    cmake_language(EVAL CODE "_discover_tests(COMMAND \"\${GPUFAULT_COMMAND}\" run
        DISCOVERY_ARGS --spec= --allow-unfired -- ${given_COMMAND} ${given_DISCOVERY_ARGS}
        DISCOVERY_MATCH ${given_DISCOVERY_MATCH}
        DISCOVERY_PROPERTIES ${given_DISCOVERY_PROPERTIES}
        TEST_NAME ${given_TEST_NAME}
        TEST_ARGS \"--as-test=\${name}\" ${launcher} -- ${escaped} ${given_TEST_ARGS}
        TEST_PROPERTIES ${given_TEST_PROPERTIES} \${GPUFAULT_PROPERTIES} \${GPUFAULT_WITHOUT_STATUS})")
endfunction()
