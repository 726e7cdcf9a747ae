"""Under FAULT_SPEC=... ctest, a test either has the fault or is not shown as Passed."""

import pytest

MAIN_JOB = "cudaMalloc:3:2"

PLAIN = """
add_test(NAME three COMMAND sh -c "[ \\"$(STEPS malloc malloc malloc)\\" = '0 0 0 ' ]")
add_test(NAME will_fail COMMAND false)
set_tests_properties(will_fail PROPERTIES WILL_FAIL ON)
add_test(NAME by_text COMMAND sh -c "echo fine; exit 3")
set_tests_properties(by_text PROPERTIES PASS_REGULAR_EXPRESSION fine)
add_test(NAME unsets COMMAND STEPS malloc malloc malloc)
set_tests_properties(unsets PROPERTIES ENVIRONMENT_MODIFICATION FAULT_SPEC=unset:)
discover_tests(COMMAND sh -c [[test "$0" = list && printf 'one\\nthree\\n' && exit
        test "$0" = three && set malloc malloc; ! STEPS malloc "$@" | grep 2]]
    DISCOVERY_ARGS list DISCOVERY_MATCH "(.+)" TEST_NAME "found.\\\\1" TEST_ARGS "\\\\1")
discover_tests(COMMAND sh -c "echo false" DISCOVERY_ARGS list DISCOVERY_MATCH "(.+)"
    TEST_NAME "found.by_text" TEST_ARGS x TEST_PROPERTIES PASS_REGULAR_EXPRESSION false)
add_subdirectory(inner)
"""

INNER = """
add_test(NAME one COMMAND STEPS malloc)
add_test(NAME odd_arguments COMMAND sh -c [[test "$#|$1|$2" = '2||a;b]=]$']] sh "" "a;b]=]$")
file(WRITE ${CMAKE_BINARY_DIR}/bare_name "#!/bin/sh\\nexit 0")
file(COPY ${CMAKE_BINARY_DIR}/bare_name DESTINATION . FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE)
add_test(bare_name bare_name)
"""

FRAMEWORKS = """
enable_language(CXX)
find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)
find_package(Catch2 REQUIRED)
include(GoogleTest)
include(Catch)
add_executable(google HERE/google.cpp)
add_executable(catch HERE/catch.cpp)
target_link_libraries(google GTest::gtest_main CUDA::cudart_static)
target_link_libraries(catch Catch2::Catch2 CUDA::cudart_static)
gtest_discover_tests(google TEST_PREFIX built. DISCOVERY_MODE POST_BUILD DISCOVERY_TIMEOUT 60)
gtest_discover_tests(google TEST_PREFIX late. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
catch_discover_tests(catch TEST_PREFIX catch.)
"""

CHOSEN = """
enable_language(CXX)
find_package(gpufault REQUIRED)
find_package(CUDAToolkit REQUIRED)
find_package(GTest REQUIRED)
add_executable(google HERE/google.cpp)
target_link_libraries(google GTest::gtest_main CUDA::cudart_static)
gpufault_enable(google)
add_test(NAME chosen COMMAND google)
add_test(NAME scripted COMMAND sh -c "'$<TARGET_FILE:google>' || true")
add_test(NAME other COMMAND STEPS malloc malloc malloc)
"""


@pytest.fixture(scope="module")
def project(configure):
    return configure(PLAIN, inner=INNER)


@pytest.fixture
def examples(product, ctest, tmp_path):
    """Runs the first examples' tests from another folder, so that this ctest run keeps its logs."""
    (tmp_path / "CTestTestfile.cmake").write_text(f'subdirs("{product.build}/examples")')
    return lambda **variables: ctest(tmp_path, "-V", "-R", r"\.0[1-4]_", **variables)


def test_examples_pass_with_no_spec(examples):
    assert list(examples().outcomes.values()) == ["Passed"] * 4


def test_third_allocation_fails_in_each_example_that_makes_three(examples):
    result = examples(FAULT_SPEC=MAIN_JOB)
    assert list(result.outcomes.values()) == ["Failed", "Failed", "Skipped", "Skipped"]
    assert "cudaMalloc(&sum, bytes): out of memory" in result.stdout
    assert "cudaMalloc(&product, bytes) gave 2" in result.stdout


def test_one_flag_enables_every_test(ctest, project):
    clean = ctest(project, FAULT_DEVICE="auto").outcomes
    assert len(clean) == 10 and set(clean.values()) == {"Passed"}
    faulted = ctest(project, FAULT_SPEC=MAIN_JOB)
    failed = {"three": "Failed", "found.three": "Failed"}
    assert faulted.outcomes == dict.fromkeys(clean, "Skipped") | failed
    assert faulted.had_a_fault == "Passed"


def test_tests_that_frameworks_discover(ctest, configure):
    outcomes = ctest(configure(FRAMEWORKS), FAULT_SPEC=MAIN_JOB).outcomes
    assert len(outcomes) == 6
    assert outcomes == {name: "Failed" if "three" in name else "Skipped" for name in outcomes}


def test_a_test_that_is_not_enabled_does_not_pass(ctest, configure):
    result = ctest(configure(CHOSEN, enable=False), FAULT_SPEC=MAIN_JOB)
    assert result.outcomes == {"chosen": "Failed", "scripted": "Passed", "other": "Skipped"}


def test_from_a_subdirectory(ctest, project):
    result = ctest(project / "inner", FAULT_SPEC="cudaMalloc")
    assert result.outcomes == {"one": "Passed", "odd_arguments": "Skipped", "bare_name": "Skipped"}
    assert result.returncode == 0


@pytest.mark.parametrize("spec", ["cudaMalloc:9", "cudaMemset:50%", "cudaMalloc:0.0000001%"])
def test_a_suite_with_no_fault_fails(ctest, project, spec):
    result = ctest(project, "-E", "unsets", FAULT_SPEC=spec)
    assert set(result.outcomes.values()) == {"Skipped"}
    assert (result.had_a_fault, result.returncode) == ("Failed", 8)


@pytest.mark.parametrize("text", ["cudaMaloc", "# nothing", ""])
def test_a_bad_or_empty_spec_fails_every_test(ctest, project, tmp_path, text):
    (tmp_path / "spec").write_text(text)
    result = ctest(project, FAULT_SPEC_FILE=tmp_path / "spec")
    assert len(result.outcomes) == 10 and set(result.outcomes.values()) == {"Subprocess"}


@pytest.mark.parametrize(("spec", "passes"), [("cudaMalloc:1", True), ("cudaMalloc:2", False)])
def test_gpufault_run_sees_what_fired_under_ctest(product, project, spec, passes):
    result = product.gpufault("run", "--spec", spec, "ctest", cwd=project / "inner")
    assert result.returncode == (0 if passes else 125)
