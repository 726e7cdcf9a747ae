# Read by ctest, before the tests are declared. When faults are asked for, it runs each enabled test
# under `gpufault run`. CTest hides a passing test's output, so one in which no fault happened is
# shown as skipped.
cmake_policy(VERSION 4.4)

# Sets `result` to the words that go before the test's command, or to nothing.
function(_gpufault_launcher result name program)
    set(device "${GPUFAULT_DEVICE_OF_${program}}")
    set(asked "$ENV{FAULT_SPEC}$ENV{FAULT_SPEC_FILE}$ENV{FAULT_DEVICE}$ENV{FAULT_MEMORY}${device}")
    if(NOT DEFINED "GPUFAULT_DEVICE_OF_${program}" OR asked STREQUAL "")
        return()
    endif()
    set(words "[==[${GPUFAULT_COMMAND}]==] run [==[--as-test=${name}]==]")
    if(device AND "$ENV{FAULT_DEVICE}" STREQUAL "")
        string(APPEND words " --device=${device}")
    endif()
    set(${result} "${words} --" PARENT_SCOPE)
endfunction()

function(add_test name command)
    # CTest looks for a bare name in the test's own folder first.
    if(NOT command MATCHES "/" AND EXISTS "./${command}" AND NOT IS_DIRECTORY "./${command}")
        set(ARGV1 "./${command}")
    endif()
    set(launcher "")
    set(words "")
    _gpufault_launcher(launcher "${name}" ALL)
    math(EXPR last "${ARGC} - 1")
    foreach(index RANGE 1 ${last})
        _gpufault_launcher(launcher "${name}" "${ARGV${index}}")
        # By reference, which keeps empty arguments and semicolons as they are.
        string(APPEND words " \"\${ARGV${index}}\"")
    endforeach()
    # These tests bring their own spec, or cannot run at all.
    if(command STREQUAL GPUFAULT_COMMAND OR command STREQUAL "NOT_AVAILABLE")
        set(launcher "")
    endif()
    cmake_language(EVAL CODE "_add_test(\"\${name}\" ${launcher} ${words})")
    if(NOT launcher STREQUAL "")
        set_tests_properties("${name}" PROPERTIES
            SKIP_REGULAR_EXPRESSION "gpufault: this test is skipped")
    endif()
endfunction()
