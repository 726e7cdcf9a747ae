"""A Python script's own functions are in no stack, so it is not blamed for what they hold."""

import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent / "scripted/script.py"


@pytest.fixture
def sweep_script(product, sweep):
    command = [sys.executable, SCRIPT, product.program("libsweep_extension.so")]
    return lambda *calls: sweep(*command, *calls, flags=["--quick", "--only=cudaMemset"])


@pytest.mark.parametrize("calls", [["acquire", "use", "release"], ["acquire_and_use", "release"]])
def test_what_the_script_would_have_released_is_only_a_note(sweep_script, calls):
    result = sweep_script(*calls)
    result.assert_clean()
    assert [note["kind"] for trial in result.trials for note in trial["notes"]] == ["leak"]


def test_a_leak_inside_an_extension_is_found(sweep_script):
    [(_, finding)] = sweep_script("leaky").findings
    assert finding["message"].startswith("leaky returned without releasing")
