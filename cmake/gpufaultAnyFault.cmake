# The last test of a run under FAULT_SPEC. It fails unless some test has made the file MARK.
cmake_minimum_required(VERSION 4.4)

if(NOT EXISTS "${MARK}")
    message(FATAL_ERROR "no fault happened in any test, so no error path was tested")
endif()

# This run's mark stays, since `ctest --repeat` asks again.
cmake_path(GET MARK PARENT_PATH folder)
file(GLOB marks "${folder}/*")
string(TIMESTAMP now %s)
math(EXPR yesterday "${now} - 24 * 60 * 60")
foreach(mark IN LISTS marks)
    file(TIMESTAMP "${mark}" made %s)
    if(made LESS yesterday)
        file(REMOVE "${mark}")
    endif()
endforeach()
