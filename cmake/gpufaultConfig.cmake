# find_package(gpufault) gives gpufault::cli, gpufault::inject and gpufault::check, and the
# functions gpufault_enable(), gpufault_add_test() and gpufault_add_sweep().
cmake_policy(PUSH)
cmake_policy(VERSION 4.4)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultEnable.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gpufaultTests.cmake)
cmake_policy(POP)
