"""Whichever device this runs on must give the answers that were recorded on a real one.

To record a probe, save the output of `tests/bin/probe NAME` on a GPU as recorded/NAME.txt.
"""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROBES = sorted(
    name
    for source in HERE.glob("probes/*.c")
    for name in re.findall(r"^PROBE\((\w+)\)", source.read_text(), re.MULTILINE)
)


def answers(transcript):
    """Leaves out what the real cuBLAS prints, and how the toolkit spells its macros."""
    lines = (line for line in transcript.splitlines() if " -> " in line)
    return [
        (re.match(r"\W*\w+?(?=_v\d|\b)", line)[0], line.rpartition(" -> ")[2]) for line in lines
    ]


@pytest.mark.parametrize("name", PROBES)
def test_the_device_answers_as_recorded(product, name):
    result = product.run(None, "probe", name)
    assert result.returncode == 0, result.stderr
    transcript = result.stdout
    if "define CUDART_VERSION  12" in (product.toolkit / "include/cuda_runtime_api.h").read_text():
        # The recordings are of CUDA 13, which has no status of its own for a bad launch.
        transcript = re.sub(r"(?m)^(\W*cuda\w*(Kernel|LastError).* -> )9$", r"\g<1>1", transcript)
    assert answers(transcript) == answers((HERE / f"recorded/{name}.txt").read_text())
    assert "not model" not in result.stderr
