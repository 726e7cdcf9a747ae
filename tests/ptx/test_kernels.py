"""Kernels as nvcc compiles them: their results, their faults, and those that cannot be run."""

import functools
import re
from pathlib import Path

import pytest

SIMULATED = ["--device", "sim"]


def scenarios(source):
    text = (Path(__file__).parent / "programs" / source).read_text()
    return re.findall(r"^SCENARIO\((\w+)\)", text, re.MULTILINE)


@pytest.fixture
def run(product):
    return functools.partial(product.run, None, flags=SIMULATED)


@pytest.mark.parametrize(
    ("program", "name"),
    [("kernels", name) for name in scenarios("language.cu") + scenarios("templates.cu")]
    + [("kernels_for_debugging", name) for name in scenarios("language.cu")]
    + [("kernels_by_driver", name) for name in scenarios("driver.cpp")],
)
def test_a_correct_kernel_gives_the_right_results(run, program, name):
    result = run(program, name, timeout=60)
    assert result.stdout.endswith("passed\n"), result.stdout + result.stderr
    assert "computed" not in result.stderr


def test_bad_code_is_refused_with_its_line_and_cause(run):
    errors = run("kernels_by_driver", "bad_code").stderr
    assert "line 6 of the PTX: 'missing' is not declared" in errors
    assert "nested too deeply" in errors
    assert "no '}' ends what starts here" in errors


def test_a_kernel_prints(run):
    lines = [f"thread {index}  1.50 10000000000 x%" for index in range(2)]
    assert run("kernels", "printing").stdout.splitlines() == [*lines, "passed"]


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("null_pointer", 700, "fill(int*, int) writes 4 bytes at the bad address 0x0"),
        ("freed_memory", 700, "fill(int*, int) writes 4 bytes at the bad address 0x"),
        ("misaligned", 716, "at the misaligned address"),
        ("assertion", 710, "thread: [3,0,0] Assertion `threadIdx.x != 3` failed."),
        ("trap", 719, "insist(bool) traps"),
    ],
)
def test_a_failed_kernel_loses_the_context_at_the_next_wait(run, name, status, words):
    result = run("kernels", name)
    assert f"launch 0, wait {status}, later {status}" in result.stdout
    assert words in result.stderr


def test_a_fault_names_the_line_where_the_code_has_lines(run):
    assert re.search(r"0x0 at failures.cu:\d+", run("kernels_for_debugging", "null_pointer").stderr)


def test_a_callback_hears_of_the_fault_before_it(run):
    assert "callback 700" in run("kernels", "callback_behind_fault", timeout=60).stdout


def test_computed_results_are_not_announced(run):
    result = run("kernels", "results")
    assert result.stdout.startswith("apart -1\ncopied 7\nrefilled 9\n")
    assert "computed" not in result.stderr


@pytest.mark.parametrize(
    ("program", "name", "env", "refilled", "cause"),
    [
        ("kernels_without_ptx", "results", {}, 0, "has no PTX"),
        ("kernels", "results", {"FAULT_KERNELS": "off"}, 0, "kernels are off"),
        ("kernels", "unknown_instruction", {}, 9, "which uses mov.u32"),
        ("kernels", "endless_kernel", {"FAULT_KERNEL_BUDGET": " 1E5 "}, 0, "budget of 1e+05"),
    ],
)
def test_what_nothing_computed_reads_as_zeros_and_is_announced_once(
    run, program, name, env, refilled, cause
):
    result = run(program, name, env=env)
    notices = [line for line in result.stderr.splitlines() if "nothing computed" in line]
    assert result.stdout.startswith(f"apart -1\ncopied 0\nrefilled {refilled}\n")
    assert len(notices) == 1
    assert "cudaMemcpy" in notices[0]
    assert cause in notices[0]


def test_the_kernels_of_a_stripped_program_run(product, tmp_path):
    stripped = tmp_path / "stripped"
    assert product.start("strip", "-o", stripped, product.program("kernels")).returncode == 0
    result = product.gpufault("run", *SIMULATED, "--", stripped, "results")
    assert result.stdout.startswith("apart -1\ncopied 7\n"), result.stderr


def test_an_unknown_kernel_may_have_written_anything(run):
    result = run("kernels", "unregistered_kernel")
    assert result.stdout == "filled 7\nafter 0\n" * 2 + "passed\n"
    assert "not seen to register" in result.stderr


@pytest.mark.parametrize("budget", ["lots", "0", "-1", "nan"])
def test_a_bad_budget_is_refused(run, budget):
    result = run("kernels", "results", env={"FAULT_KERNEL_BUDGET": budget})
    assert result.returncode == 125
    assert f"FAULT_KERNEL_BUDGET={budget}" in result.stderr


@pytest.mark.parametrize("engine", ["restart", "fork"])
def test_a_failed_allocation_that_only_a_kernel_uses_is_found(product, sweep, engine):
    flags = [*SIMULATED, "--only", "cudaMalloc", "--engine", engine]
    unchecked = sweep(product.program("kernels"), "unchecked_allocation", flags=flags)
    assert unchecked.status == 1, unchecked.text
    sweep(product.program("kernels"), "checked_allocation", flags=flags).assert_clean()


@pytest.mark.parametrize(
    ("visible", "answer"),
    [
        ("2,0", "0, count 2"),
        ("1,7,2", "0, count 1"),
        ("", "100, count -7"),
        ("-1", "100, count -7"),
    ],
)
def test_only_visible_devices_count(run, visible, answer):
    env = {"CUDA_VISIBLE_DEVICES": visible}
    assert answer in run("kernels", "count_devices", flags=["--device", "sim:3"], env=env).stdout
