"""Provoked and injected failures give hardware's transcript, on a GPU and on the simulated device.

expected.txt was recorded on an H100 and an H200, with driver 580, CUDA 13.0 and NCCL 2.28. To add
a scenario, append the output of `conformance SCENARIO provoked` on a GPU.
"""

import difflib
import re
from pathlib import Path

import pytest

RECORDED = (Path(__file__).parent / "expected.txt").read_text()
EXPECTED = {found[1]: found[0] for found in re.finditer(r"^\[(\w+)\]\n(  .*\n)+", RECORDED, re.M)}

# Only a kernel that runs can provoke these.
NEED_A_KERNEL = re.compile("illegal_address|device_|lost_|queued_")


def test_every_scenario_has_a_recording(product):
    assert sorted(product.run(None, "conformance").stdout.split()) == sorted(EXPECTED)


@pytest.mark.parametrize("mode", ["provoked", "injected"])
@pytest.mark.parametrize("scenario", EXPECTED)
def test_transcript(product, scenario, mode):
    if mode == "provoked" and NEED_A_KERNEL.match(scenario) and not product.has_gpu:
        pytest.skip("needs a GPU")
    flags = ["--memory=16GiB"] if (scenario, mode) == ("lifetimes", "injected") else []
    env = {"NCCL_SOCKET_IFNAME": "lo"}
    result = product.run(None, "conformance", scenario, mode, flags=flags, env=env)
    # cuBLAS prints a complaint of its own about a bad argument.
    transcript = re.sub(r" \*\* On entry.*\n", "", result.stdout)
    changes = difflib.unified_diff(EXPECTED[scenario].splitlines(True), transcript.splitlines(True))
    message = "".join(changes) + result.stderr
    assert (transcript, result.returncode) == (EXPECTED[scenario], 0), message
