"""gpufault_add_test and gpufault_add_sweep, in a user's project."""

import os
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

PROJECT = Path(__file__).with_name("project")
REASONS = {
    "bad_unfired": "fired in no process",
    "bad_one_unfired": "rule @launch fired in no process",
    "bad_status": "expected the ending '0', but got '3'",
    "bad_no_signal": "but got '134'",
    "bad_other_signal": "expected the ending",
    "bad_only_injector_spoke": "printed nothing that matches",
    "bad_leak": "leaked device memory",
    "bad_sweep": "silent",
    "bad_sweep_of_nothing": "no GPU call",
}

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")


def succeed(product, *words):
    ran = product.start(*words)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_each_test_passes_or_fails_for_its_reason(product, tmp_path, way):
    build = tmp_path / "a build"
    if way == "find_package":
        succeed(product, "cmake", "--install", product.build, "--prefix", tmp_path / "a prefix")
        source = f"-DCMAKE_PREFIX_PATH={tmp_path / 'a prefix'}"
    else:
        source = f"-DFETCH_FROM={product.source}"
    toolkit = product.toolkit
    succeed(product, "cmake", "-S", PROJECT, "-B", build, source, f"-DCUDAToolkit_ROOT={toolkit}")
    succeed(product, "cmake", "--build", build, "-j", os.cpu_count())

    # The caller's spec must not reach these tests.
    report = tmp_path / "report.xml"
    words = ["--test-dir", build, "--output-junit", report, "-j2"]
    product.start("ctest", *words, env={"FAULT_SPEC": "cudaMalloc:1"})
    cases = {case.get("name"): case for case in ElementTree.parse(report).iter("testcase")}
    assert set(cases) > set(REASONS)
    for name, case in cases.items():
        output = case.findtext("system-out")
        assert case.get("status") == ("fail" if name in REASONS else "run"), (name, output)
        assert REASONS.get(name, "") in " ".join(output.split()), name


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("NAME a COMMAND b", "SPEC needs a value"),
        ('NAME a SPEC "" COMMAND b', "SPEC needs a value"),
        ("NAME a SPEC s EXITCODE 1 COMMAND b", "unknown arguments: EXITCODE"),
        ("NAME a SPEC s COMMAND b MESSAGE", "MESSAGE needs a value"),
        ("NAME a SPEC s COMMAND b EXIT_CODE 125", "did not fire"),
        ("NAME a SPEC s COMMAND b EXIT_CODE one", "from 0 to 255"),
        ("NAME a SPEC s COMMAND b SIGNAL 6", "a name such as SIGABRT"),
        ("NAME a SPEC s COMMAND b SIGNAL SIGABRT NO_LEAKS", "SIGNAL excludes"),
    ],
)
def test_wrong_declaration_stops_cmake(product, tmp_path, arguments, reason):
    script = tmp_path / "declare.cmake"
    functions = product.source / "cmake/gpufaultTests.cmake"
    script.write_text(f'include("{functions}")\ngpufault_add_test({arguments})\n')
    ran = product.start("cmake", "-P", script)
    assert ran.returncode != 0
    assert reason in " ".join(ran.stderr.split())
