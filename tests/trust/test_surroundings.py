"""It works beside other tools. Where it cannot work, it says so and does not pass."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

RUN = ["run", "--spec=cudaMalloc:2:2"]
NOBODY = 65534


@pytest.fixture
def steps(product):
    return [product.program("steps_static"), "malloc", "malloc", "last"]


def needs(product, tool):
    if not shutil.which(tool) or product.setting("GPUFAULT_SANITIZE"):
        pytest.skip(f"needs {tool}, and a build without sanitizers")


def test_under_gdb(product, steps):
    needs(product, "gdb")
    script = ["break main", "run", "break cudaGetLastError", "continue", "backtrace", "continue"]
    words = [word for line in script for word in ("-ex", line)]
    result = product.gpufault(*RUN, "gdb", "-batch", "-nx", *words, "--args", *steps)
    assert "0 2 2 " in result.stdout, result.stdout + result.stderr
    assert " in main " in result.stdout


def test_under_valgrind(product, steps):
    needs(product, "valgrind")
    result = product.gpufault(*RUN, "--device=sim", "valgrind", "--error-exitcode=9", *steps)
    assert (result.stdout, result.returncode) == ("0 2 2 ", 0), result.stderr


def test_fully_static_program(product):
    result = product.gpufault(*RUN, "--allow-unfired", product.program("fully_static"))
    assert result.returncode == 125
    assert "the injector was never loaded" in result.stderr
    doctor = product.gpufault("doctor", product.program("fully_static"))
    assert doctor.returncode == 1
    assert "link it without -static" in doctor.stdout


@pytest.mark.parametrize("command", [RUN, ["sweep"]], ids=["run", "sweep"])
def test_cleared_environment(product, steps, command):
    result = product.gpufault(*command, "--", "env", "-i", *steps)
    assert result.returncode == 125
    assert "no process loaded a GPU library" in result.stderr or "no GPU call" in result.stderr


def test_system_that_forbids_patching(product, steps):
    result = product.start(product.program("forbid_patching"), product.command, *RUN, *steps)
    if result.returncode == 77:
        pytest.skip("needs Linux 6.3")
    assert (result.returncode, result.stdout) == (125, "")
    assert "forbids changing code" in result.stderr
    doctor = product.start(product.program("forbid_patching"), product.command, "doctor")
    assert (doctor.returncode, "MemoryDenyWriteExecute" in doctor.stdout) == (1, True)


@pytest.fixture
def privileged(product):
    """A copy of a program with the injector linked in, which runs with another group."""
    if os.geteuid() != 0 or product.setting("GPUFAULT_SANITIZE"):
        pytest.skip("needs root, and a build without sanitizers")
    with tempfile.TemporaryDirectory(dir=product.build) as folder:
        copy = Path(shutil.copy(product.program("steps_linked"), folder))
        os.chown(copy, -1, NOBODY)
        copy.chmod(0o2755)
        yield copy


def test_privileged_process_ignores_the_variables(product, privileged, tmp_path):
    variables = {"FAULT_SPEC": "not a spec", "FAULT_LOG": tmp_path / "log"}
    result = product.start(privileged, "sleep", env=variables)
    assert (result.returncode, result.stderr) == (0, "")
    assert not (tmp_path / "log").exists()
    assert product.gpufault(*RUN, privileged, "malloc", "malloc").returncode == 125
    assert "gains privileges" in product.gpufault("doctor", privileged).stdout


@pytest.mark.parametrize(
    ("build", "linkage"),
    [("shared", "shared, as"), ("static", "static, in"), ("stripped", "static and stripped, in")],
)
def test_doctor_says_how_the_runtime_is_linked(product, build, linkage):
    result = product.gpufault("doctor", "--device=sim:2", product.program(f"steps_{build}"))
    assert result.returncode == 0
    assert f"@runtime   {linkage}" in result.stdout
    assert "simulated, as asked, with 2" in result.stdout


@pytest.mark.parametrize("kept_bytes", [0, 40, 4000])
def test_doctor_on_a_truncated_file(product, tmp_path, kept_bytes):
    damaged = tmp_path / "program"
    damaged.write_bytes(product.program("steps_static").read_bytes()[:kept_bytes])
    result = product.gpufault("doctor", damaged)
    assert result.returncode == 1
    assert "damaged" in result.stdout
