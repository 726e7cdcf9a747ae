"""Faults that NCCL delivers late, or that last until a communicator is aborted."""

import pytest


@pytest.mark.parametrize(
    ("spec", "scenario", "expected"),
    [
        ("ncclAllReduce:async", "poll", "0 600 0 6 6 0 0"),
        ("ncclAllReduce:1:ncclSystemError:async", "wait", "0 abort 0"),
        ("ncclAllReduce:hang", "wait", "abort 2 0"),
        ("ncclAllReduce:1:ncclInProgress", "read", "7 0 0 7"),
        ("ncclCommGetAsyncError:async", "read", "0 0 6 7"),
        ("ncclCommGetAsyncError:1:7:async", "read", "0 0 7 7"),
        ("@collective:rank=0:device=0:size=4", "read", "2 0 0 0"),
    ],
)
def test_fault(product, spec, scenario, expected):
    result = product.run(spec, "nccl_faults", scenario, env={"NCCL_SOCKET_IFNAME": "lo"})
    assert (result.stdout.strip(), result.returncode) == (expected, 0), result.stderr
