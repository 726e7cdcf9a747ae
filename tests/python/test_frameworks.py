"""PyTorch, CuPy and JAX, unmodified: each line that makes an array gets their own error."""

import sys
from pathlib import Path

import pytest

FOUR_LINES = {
    "torch": ("import torch", "torch.empty(16, device='cuda')", "torch.OutOfMemoryError"),
    "cupy": ("import cupy", "cupy.empty(16)", "cupy.cuda.memory.OutOfMemoryError"),
    "jax": ("import jax, numpy", "jax.device_put(numpy.ones(16)).block_until_ready()", "EXHAUSTED"),
}


def line_of(trial):
    return next(frame["line"] for frame in trial["stack"] if not frame.get("foreign"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.needs(name)) for name in FOUR_LINES]
)
def test_each_line_runs_out_of_memory(sweep, write, options, name):
    start, make, error = FOUR_LINES[name]
    script = write("app.py", "\n".join([start, *[make] * 4]))
    result = sweep(sys.executable, script, flags=["--only=@alloc"], **options)
    assert (result.status, result.kinds) == (0, set()), result.text
    raised = {line_of(trial) for trial in result.trials if error in trial["output"]}
    assert raised == {2, 3, 4, 5}, result.text


@pytest.mark.needs("torch")
def test_correct_training_is_clean_and_backward_has_its_line(product, sweep, options):
    script = product.source / "examples/18_pytorch/train.py"
    result = sweep(sys.executable, script, **options)
    result.assert_clean()
    backward = script.read_text().splitlines().index("    loss.backward()") + 1
    outputs = [trial["output"] for trial in result.trials if line_of(trial) == backward]
    assert any("torch.OutOfMemoryError" in output for output in outputs)
    assert len(result.trials) <= 2 * len(set(map(line_of, result.trials)))


@pytest.mark.needs("torch")
def test_unit_tests_work_under_plain_pytest(product, write, options):
    write("test_a.py", "import torch\nAVAILABLE = torch.cuda.is_available()")
    write("test_b.py", Path(__file__).with_name("torch_cases.py").read_text())
    ran = product.start(sys.executable, "-m", "pytest", "-p", "gpufault_pytest", **options)
    assert (ran.returncode, "7 passed" in ran.stdout) == (0, True), ran.stdout + ran.stderr


@pytest.mark.needs("cupy")
def test_for_each_fault_reaches_each_array_of_cupy(product, write, options):
    source = """
        import contextlib, gpufault, cupy
        [cupy.empty(16) for _ in range(8)]
        def make_two():
            made = []
            with contextlib.suppress(cupy.cuda.memory.OutOfMemoryError):
                made.append(cupy.empty(16))
                made.append(cupy.empty(16))
            print(len(made))
        gpufault.for_each_fault("@alloc:oom", make_two)
    """
    ran = product.start(sys.executable, write("app.py", source), **options)
    assert ran.stdout.split() == ["0", "1", "2"], ran.stderr


@pytest.mark.needs("torch")
def test_swallowed_error_that_fails_an_assertion_fails_the_sweep(run_pytest, write):
    source = """
        import torch

        def total(values):
            try:
                return values.cuda().cpu().sum().item()
            except torch.OutOfMemoryError:
                return 0

        def test_total():
            assert total(torch.ones(4)) == 4
    """
    write("test_total.py", source)
    ran = run_pytest("--gpufault-sweep")
    assert ran.returncode == 1
    assert "test_total.py:5: error: the failure was swallowed" in ran.stdout, ran.stdout
