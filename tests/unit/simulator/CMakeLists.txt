gpufault_unit_tests(gpufault_simulator m)
# These programs hold the simulator themselves, so it looks for its other parts beside them.
file(MAKE_DIRECTORY ${GPUFAULT_TEST_BIN_DIR})
file(CREATE_LINK ${GPUFAULT_LIB_DIR}/gpufault ${GPUFAULT_TEST_BIN_DIR}/gpufault SYMBOLIC)
target_link_libraries(unit.simulator.structs PRIVATE CUDA::toolkit)
target_include_directories(unit.simulator.coverage PRIVATE ${PROJECT_BINARY_DIR}/simulator)
