"""Nothing that goes wrong is silent."""

import pytest


def linked(product, words, **variables):
    return product.start(product.program("steps_linked"), *words.split(), env=variables)


def test_fault_is_announced_in_one_line(product):
    lines = linked(product, "malloc malloc", FAULT_SPEC="cudaMalloc:2:2").stderr.splitlines()
    assert lines[-1] == (
        "gpufault: cudaMalloc fails with 2 (cudaErrorMemoryAllocation) "
        "at call 2 of rule cudaMalloc:2:2"
    )
    assert any("simulated device" in line for line in lines) != product.has_gpu


def test_repeats_are_summarised(product):
    lines = linked(product, "many=5000", FAULT_SPEC="cudaMalloc:*").stderr.splitlines()
    assert len(lines) <= 10
    assert lines[-1].endswith("fired 5000 times in 5000 matching calls")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (
            {"FAULT_SPEC": "cudaMaloc:3:2"},
            "did you mean cudaMalloc?\n    cudaMaloc:3:2\n    ^^^^^^^^^\n",
        ),
        ({"FAULT_SPEC": "cudaMalloc:3:0"}, "means success"),
        ({"FAULT_SPEC": "cudaMalloc:3:ncclSystemError"}, "is a status of NCCL"),
        ({"FAULT_SPEC": "cudaMalloc:thread"}, "gf_arm"),
        ({"FAULT_SPEC_FILE": "/no/such/file"}, "cannot read the spec"),
        ({"FAULT_DEVICE": "cpu"}, "bad FAULT_DEVICE"),
        ({"FAULT_MEMORY": "lots"}, "bad FAULT_MEMORY"),
        ({"FAULT_SEED": "-1"}, "bad FAULT_SEED"),
        ({"FAULT_LOG": "/no/such/folder/log"}, "cannot write the fault log"),
    ],
)
def test_bad_setting_stops_the_process_before_main(product, variables, message):
    result = linked(product, "malloc", **variables)
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("spec", "explanation"),
    [
        ("cudaMalloc:3", "it saw 2 matching calls, and that is too few"),
        ("cudaFree", "it saw 0 matching calls, and the program never made such a call"),
        ("cudaMalloc:size>1GiB", "no call passed its filters"),
        ("cublasCreate", "never loaded that library"),
        ("cudaMalloc:1:2,@alloc:1:3", "an earlier rule took the same call"),
    ],
)
def test_rule_that_never_fires_says_why(product, steps, spec, explanation):
    assert explanation in linked(product, "malloc malloc", FAULT_SPEC=spec).stderr
    assert steps(spec, "malloc malloc").returncode == 125


def test_log_that_cannot_grow_stops_the_process(product):
    result = linked(product, "malloc", FAULT_SPEC="cudaMalloc", FAULT_LOG="/dev/full")
    assert result.returncode == 125
    assert "No space left on device" in result.stderr
