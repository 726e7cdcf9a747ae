"""The sweep finds each planted bug at its line, and nothing in its fixed twin."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUGS = sorted((HERE / "bugs").iterdir())
CORRECT = sorted((HERE / "correct").iterdir())
BUILDS = ["O0.cudart", "O2.cudart_static", "O0.cudart_static", "O2.cudart"]
FLAGS = {"kills_its_host": ["--fail-on", "aborted"], "device_not_restored": ["--device", "sim:2"]}


@pytest.fixture
def sweep_builds(product, sweep, tmp_path):
    """Sweeps every build at once, since a hang is mostly waiting. SWEEP_BUILDS picks some."""

    def run(source, suffix=""):
        builds = os.environ.get("SWEEP_BUILDS", "").split() or BUILDS
        flags = FLAGS.get(source.stem, [])

        def sweep_build(build):
            (tmp_path / build).mkdir()
            program = product.program(f"sweep.{source.stem}{suffix}.{build}")
            return sweep(program, flags=flags, cwd=tmp_path / build)

        with ThreadPoolExecutor() as pool:
            return list(pool.map(sweep_build, builds))

    return run


def lines_of(stack, source):
    return {frame["line"] for frame in stack if Path(frame.get("file", "")).name == source.name}


def planted(source):
    """(kind, line) for each `shows:` comment."""
    lines = enumerate(source.read_text().splitlines(), 1)
    return {(kind, number) for number, line in lines for kind in re.findall(r"shows: (\S+)", line)}


@pytest.mark.parametrize("source", BUGS, ids=lambda source: source.stem)
def test_finds_the_bug_at_its_line(sweep_builds, source):
    expected = planted(source)
    assert expected
    for sweep in sweep_builds(source):
        found = {
            (finding["kind"], line)
            for trial, finding in sweep.findings
            for line in lines_of(trial["stack"], source)
        }
        assert sweep.status == 1, sweep.text
        assert expected <= found, sweep.text
        assert sweep.kinds == {kind for kind, _ in expected}, sweep.text


@pytest.mark.parametrize("source", BUGS, ids=lambda source: source.stem)
def test_finds_nothing_in_the_fixed_twin(sweep_builds, source):
    for sweep in sweep_builds(source, ".fixed"):
        sweep.assert_clean()


@pytest.mark.parametrize("source", CORRECT, ids=lambda source: source.stem)
def test_finds_nothing_in_correct_code(sweep_builds, source):
    for sweep in sweep_builds(source):
        sweep.assert_clean()
