add_compile_definitions(SAMPLES="${PROJECT_SOURCE_DIR}/tests/report/samples")
gpufault_unit_tests(gpufault_runner_report)
