"""What only a real GPU can show: right results after a reset, and a framework's fallback."""

import importlib.util

import pytest

FALLBACK = """
import gpufault
import pytest
import torch


def doubled(values):
    try:
        return values.cuda() * 2
    except torch.cuda.OutOfMemoryError:
        return values * 2


def test_falls_back_to_the_cpu(gpu_faults):
    values = torch.arange(1 << 24)
    gpu_faults.arm("cudaMalloc:*:oom")
    result = doubled(values)
    assert result.device.type == "cpu"
    assert torch.equal(result, values * 2)


def test_uses_the_gpu_afterwards():
    result = doubled(torch.arange(1 << 24))
    assert result.device.type == "cuda"
    assert result[-1].item() == 2 * ((1 << 24) - 1)


def test_request_that_the_cache_serves_is_no_fault():
    doubled(torch.arange(8))
    with pytest.raises(gpufault.VerificationError), gpufault.inject("cudaMalloc:*:oom"):
        doubled(torch.arange(8))
"""

IMPORTED_LATE = """
import torch
torch.ones(1, device="cuda")
import gpufault
try:
    with gpufault.inject("cudaMalloc:*:oom"):
        torch.empty(1 << 28, device="cuda")
except (torch.cuda.OutOfMemoryError, gpufault.SpecError) as error:
    print(type(error).__name__, error)
"""

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")


def test_result_is_right_after_an_illegal_address_and_a_reset(product):
    ran = product.start(product.program("reset_then_compute"), env={"FAULT_DEVICE": "gpu"})
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.splitlines() == ["700 0", "700 0", f"0 {sum(n * n for n in range(100))}"]


@needs_torch
def test_pytest_checks_a_pytorch_out_of_memory_fallback(python):
    ran = python(FALLBACK, "-m", "pytest", "-p", "gpufault.pytest_plugin")
    assert "3 passed" in ran.stdout, ran.stdout + ran.stderr


@needs_torch
def test_import_after_pytorch_injects_or_says_to_import_first(python):
    ran = python(IMPORTED_LATE)
    said = ran.stdout + ran.stderr
    assert ran.stdout.startswith("OutOfMemoryError") or "load the injector earlier" in said, said
