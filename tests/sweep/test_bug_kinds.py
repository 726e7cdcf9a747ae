"""The sweep finds each planted bug at its line, and nothing in its fixed twin."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sweeping import Sweep, lines_of

HERE = Path(__file__).parent
BUGS = sorted((HERE / "bugs").iterdir())
CORRECT = sorted((HERE / "correct").iterdir())
BUILDS = ["O0.cudart", "O2.cudart_static", "O0.cudart_static", "O2.cudart"]
FLAGS = {"kills_its_host": ["--fail-on", "aborted"], "device_not_restored": ["--device", "sim:2"]}


def sweep_builds(product, source, suffix=""):
    """Sweeps every build at once, since a hang is mostly waiting. SWEEP_BUILDS picks some."""

    def sweep(build):
        program = product.program(f"sweep.{source.stem}{suffix}.{build}")
        return Sweep(product, program, flags=FLAGS.get(source.stem, []))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(sweep, os.environ.get("SWEEP_BUILDS", "").split() or BUILDS))


def planted(source):
    """(kind, line) for each `shows:` comment."""
    lines = enumerate(source.read_text().splitlines(), 1)
    return {(kind, number) for number, line in lines for kind in re.findall(r"shows: (\S+)", line)}


def assert_clean(sweep):
    assert (sweep.status, sweep.kinds, sweep.gaps) == (0, set(), set()), sweep.text
    assert sweep.trials
    assert not sweep.verdicts & {"not-reached", "inconclusive"}, sweep.text


@pytest.mark.parametrize("source", BUGS, ids=lambda source: source.stem)
def test_finds_the_bug_at_its_line(product, source):
    expected = planted(source)
    assert expected
    for sweep in sweep_builds(product, source):
        found = {
            (finding["kind"], line)
            for trial, finding in sweep.findings
            for line in lines_of(trial["stack"], source)
        }
        assert sweep.status == 1, sweep.text
        assert expected <= found, sweep.text
        assert sweep.kinds == {kind for kind, _ in expected}, sweep.text


@pytest.mark.parametrize("source", BUGS, ids=lambda source: source.stem)
def test_finds_nothing_in_the_fixed_twin(product, source):
    for sweep in sweep_builds(product, source, ".fixed"):
        assert_clean(sweep)


@pytest.mark.parametrize("source", CORRECT, ids=lambda source: source.stem)
def test_finds_nothing_in_correct_code(product, source):
    for sweep in sweep_builds(product, source):
        assert_clean(sweep)
