gpufault_unit_tests(gpufault_simulator m)
target_link_libraries(unit.simulator.structs PRIVATE CUDA::toolkit)
