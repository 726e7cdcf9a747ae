"""Run with: pytest -p gpufault.pytest_plugin (the flag is not needed with the wheel)."""

import pytest
import staging

import gpufault


def test_falls_back_to_the_host():
    with gpufault.inject("cudaMalloc:1:oom", gpufault.Check.ALL), staging.buffer(4096) as place:
        assert place == "host"


def test_raises_when_nothing_is_left(gpu_faults):
    gpu_faults.arm("@alloc:*:oom")
    with pytest.raises(MemoryError), staging.buffer(4096):
        pass
    assert [fault.function for fault in gpu_faults.faults()] == ["cudaMalloc", "cudaMallocHost"]
