"""FAULT_SPEC=... ctest, in this build folder and in a project that knows nothing of gpufault."""

import re

import pytest

MAIN_JOB = {"FAULT_SPEC": "cudaMalloc:3:2"}

PROJECT = """
cmake_minimum_required(VERSION 3.10)
project(plain C)
enable_testing()
add_test(NAME three COMMAND sh -c "[ \\"$(STEPS malloc malloc malloc)\\" = '0 0 0 ' ]")
add_subdirectory(inner)
"""

INNER = """
add_test(NAME one COMMAND STEPS malloc)
add_test(NAME odd_arguments COMMAND sh -c [[test "$#|$1|$2" = '2||a;b]=]$']] sh "" "a;b]=]$")
file(WRITE ${CMAKE_BINARY_DIR}/bare_name "#!/bin/sh\\nexit 0")
file(COPY ${CMAKE_BINARY_DIR}/bare_name DESTINATION . FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE)
add_test(bare_name bare_name)
"""


def outcomes(result):
    return dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]+(\w+)", result.stdout))


@pytest.fixture
def examples(product, tmp_path):
    """Runs the first examples' tests from another folder, so that this ctest run keeps its logs."""
    (tmp_path / "CTestTestfile.cmake").write_text(f'subdirs("{product.build}/examples")')
    return lambda **options: product.start(
        "ctest", "-V", "-R", r"\.0[1-4]_", cwd=tmp_path, **options
    )


def test_examples_pass_with_no_spec(examples):
    assert list(outcomes(examples()).values()) == ["Passed"] * 4


def test_third_allocation_fails_in_each_example_that_makes_three(examples):
    result = examples(env=MAIN_JOB)
    assert list(outcomes(result).values()) == ["Failed", "Failed", "Skipped", "Skipped"]
    assert "cudaMalloc(&sum, bytes): out of memory" in result.stdout
    assert "cudaMalloc(&product, bytes) gave 2" in result.stdout


@pytest.fixture(scope="module")
def project(product, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    (folder / "inner").mkdir()
    for name, text in (("CMakeLists.txt", PROJECT), ("inner/CMakeLists.txt", INNER)):
        (folder / name).write_text(text.replace("STEPS", str(product.program("steps_static"))))
    script = product.injector.parent / "cmake/gpufault/gpufaultEnableAll.cmake"
    configured = product.start(
        "cmake", "-B", "build", f"-DCMAKE_PROJECT_INCLUDE={script}", cwd=folder
    )
    assert configured.returncode == 0, configured.stderr
    return folder / "build"


def test_one_flag_enables_every_test(product, project):
    clean = outcomes(product.start("ctest", cwd=project, env={"FAULT_DEVICE": "auto"}))
    assert clean == dict.fromkeys(["three", "one", "odd_arguments", "bare_name"], "Passed")
    faulted = outcomes(product.start("ctest", cwd=project, env=MAIN_JOB))
    assert faulted == dict.fromkeys(clean, "Skipped") | {"three": "Failed"}


def test_from_a_subdirectory(product, project):
    result = product.start("ctest", cwd=project / "inner", env={"FAULT_SPEC": "cudaMalloc"})
    assert outcomes(result) == {"one": "Passed", "odd_arguments": "Skipped", "bare_name": "Skipped"}


def test_bad_spec_fails_every_test(product, project):
    result = product.start("ctest", cwd=project, env={"FAULT_SPEC": "cudaMaloc"})
    assert set(outcomes(result).values()) == {"Failed"}


@pytest.mark.parametrize(("spec", "status"), [("cudaMalloc:1", 0), ("cudaMalloc:2", 125)])
def test_gpufault_run_sees_what_fired_under_ctest(product, project, spec, status):
    assert (
        product.gpufault("run", "--spec", spec, "ctest", cwd=project / "inner").returncode == status
    )
