"""With the vendor's own code beneath, most calls never reach the dispatcher. They count the same.

Without a GPU the real calls fail too, so these tests look only for the injected status."""

import re
from pathlib import Path

import pytest

REAL = ["--device=gpu"]
SOURCE = (Path(__file__).parent / "programs/steps.cu").read_text().splitlines()


def place(text):
    return "steps.cu:" + str(next(n for n, line in enumerate(SOURCE, 1) if text in line))


def faults(result):
    return [n for n, status in enumerate(result.statuses.split(), 1) if status == "999"]


@pytest.mark.parametrize("flags", [REAL, ["--device=sim"]], ids=["real", "simulated"])
@pytest.mark.parametrize(
    ("spec", "words", "expected"),
    [
        ("cudaMalloc:4+2:999:size>8", "malloc=8 malloc=9 " * 8, [8, 12, 16]),
        ("cudaMalloc:3:999:size=1,@alloc:4:999:size=2", "malloc malloc=2 malloc=3 " * 4, [7, 11]),
        ("cudaMalloc:7:999,@alloc:4+5:999", "malloc malloc host " * 5, [4, 9, 10, 14]),
        ("cudaMalloc:5:999:device=0", "malloc malloc device=0 " * 3, [7]),
        ("cudaMalloc:4:999:in=*lambda*,cudaMalloc:5:999", "malloc " * 6, [5]),
        ("cudaMalloc:3:999:size<9", "malloc " * 2 + "fork " + "malloc " * 3, [6, 8]),
        (",".join(f"cudaMalloc:{3 * n}:999" for n in range(1, 20)), "malloc " * 9, [3, 6, 9]),
    ],
)
def test_counts(steps, spec, words, expected, flags):
    assert faults(steps(spec, words, flags=[*flags, "--allow-unfired"])) == expected


@pytest.mark.parametrize("flags", [REAL, ["--device=sim"]], ids=["real", "simulated"])
@pytest.mark.parametrize(
    ("where", "call"),
    [
        ("in=Grid::open", 4),
        ("at=" + place("== cudaSuccess ? 0 : 2"), 4),
        ("AT = ./programs/" + place("? 0 : 2").replace(":", " : ") + ":max=1", 4),
        ("at=steps.*", 8),
    ],
)
def test_stack_filters(steps, where, call, flags):
    result = steps(
        f"cudaMalloc:*:999:after=3:{where}", "malloc open " * 4, "steps_lines", flags=flags
    )
    calls = re.findall(r"at call (\d+)", result.stderr)
    assert (int(calls[-1]), result.returncode) == (call, 0), result.stderr


def test_place_of_a_launch(steps):
    spec = f"@launch:*:999:at={place('second_kernel<<<')}"
    assert faults(steps(spec, "launch last launch=2 last", "steps_lines")) == [4]


def test_a_place_with_no_call_is_loud(steps):
    result = steps("cudaMalloc:at=steps.cu:1", "malloc", "steps_lines")
    assert result.returncode == 125
    assert "no call passed its filters" in result.stderr


@pytest.mark.parametrize(
    "spec",
    ["F:500000+250000:device=0", "F:500000,F:750000/1000000", "F:1000001,F:500000+250000"],
)
def test_no_call_is_lost_among_threads(product, spec):
    spec = spec.replace("F", "curandGetVersion")
    result = product.run(spec, "threads", 64, 10**6, flags=[*REAL, "--allow-unfired"])
    assert result.stdout == "3\n"
    assert ("saw 1000000 matching calls" in result.stderr) == ("1000001" in spec)
