"""The libraries compute what they do on a GPU, and say so where they do not."""

import ctypes.util
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXPECTED = {
    "product": "23 34 31 46\n46 68 62 92\n",
    "graph": "69 102 93 138\n",
    "on_host": "7 10 15 22\n",
    "integers": "32521\n",
    "light": "19 22 43 50\n17 39 23 53\n0 9 5 23\n-0.159 9 5 23\n6 9 9 12\n",
    "sparse": "23 24 5 39\n" * 3 + "26 30 28 32\n",
    "factors": "-2 1 1.5 -0.5\n2 0.5 4 1\n-2 1 1.5 -0.5\n-1 2 -2 3\n4 -2.5 7 -4.5\n0 2 2 2\n",
    "unallocated": "cudaMemcpy fails with 700\n",
}


@pytest.mark.parametrize("scenario", EXPECTED)
def test_on_any_device(product, scenario):
    result = product.run(None, "algebra", scenario)
    assert result.stdout == EXPECTED[scenario], result.stderr
    assert "computed" not in result.stderr


def test_curand_gives_the_sequence_of_its_host_generators(product):
    lines = product.run(None, "algebra", "sequences").stdout.splitlines()
    assert lines[0::2] == lines[1::2]
    assert len(set(lines)) == 3


def run_script(product, script, *words, flags=()):
    command = [sys.executable, HERE / script, product.toolkit / "lib64", *words]
    result = product.gpufault("run", *flags, "--", *command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_each_standard_routine_agrees_with_a_fortran_blas(product):
    if not (reference := ctypes.util.find_library("blis")):
        pytest.skip("there is no BLIS")
    *routines, last = run_script(product, "blas_calls.py", "--reference", reference).splitlines()
    assert {line.split()[1] for line in routines} == {"0"}
    assert int(last.removeprefix("compared ")) > 250


def test_what_rests_on_a_function_that_is_not_computed_reads_as_zeros(product):
    result = product.run(None, "algebra", "after_transform", flags=["--device", "sim"])
    assert result.stdout == "0 0 0 0\n67 78 91 106\n"
    assert "does not compute cufftExecC2C" in result.stderr


@pytest.mark.parametrize(
    ("variables", "output", "cause"),
    [
        ({"FAULT_KERNELS": "off"}, "0 0 0 0\n0 0 0 0\n", "kernels are off, so cublasSgemm"),
        ({"FAULT_KERNEL_BUDGET": 20}, "23 34 31 46\n0 0 0 0\n", "before the end of cublasSgemm"),
    ],
)
def test_products_obey_the_budget(product, variables, output, cause):
    result = product.run(None, "algebra", "product", flags=["--device", "sim"], env=variables)
    assert result.stdout == output
    assert cause in result.stderr


def test_the_arithmetic_is_loaded_only_for_a_computation(product):
    def loads(scenario):
        flags, variables = ["--device", "sim"], {"LD_DEBUG": "files"}
        result = product.run(None, "algebra", scenario, flags=flags, env=variables)
        return "libgpufault_blas" in result.stderr

    assert loads("product")
    assert not loads("none")


def test_forked_trials_compute(product, sweep):
    result = sweep(product.program("algebra"), "product", flags=["--device", "sim"])
    result.assert_clean()
    forked = [trial for trial in result.trials if trial["engine"] == "fork"]
    assert any(
        "23 34 31 46" in str(trial) for trial in forked if trial["function"] == "cublasSgemm"
    )


def test_cudnn_describes_dropout_and_recurrent_weights(product):
    if not (product.toolkit / "lib64/libcudnn.so").exists():
        pytest.skip("there is no cuDNN")
    assert run_script(product, "dropout.py") == "0 0 0.25 7 2000 0\n2944 1024 1 4 8\n"
