# Makes every test of a project obey FAULT_SPEC, with no edit to the project:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/gpufault/gpufaultEnableAll.cmake
#
# Add -DGPUFAULT_DEVICE=auto to run them on the simulated device with no spec too.
include_guard(GLOBAL)

include(${CMAKE_CURRENT_LIST_DIR}/gpufaultConfig.cmake)
_gpufault_enable_program(ALL "${GPUFAULT_DEVICE}")
