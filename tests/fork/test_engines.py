"""Both engines give the same verdicts and findings, and a fork never disturbs its host."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SWEEP_TESTS = Path(__file__).parent.parent / "sweep"
BUGS = [source.stem for source in sorted((SWEEP_TESTS / "bugs").iterdir())]
CORRECT = [source.stem for source in sorted((SWEEP_TESTS / "correct").iterdir())]


class Sweep:
    def __init__(self, product, engine, folder, *command, flags=()):
        folder.mkdir()
        (folder / "input").write_text("abcdef")
        flags = [f"--engine={engine}", "--json=report.json", *flags]
        self.stderr = product.gpufault("sweep", *flags, "--", *command, cwd=folder).stderr
        trials = json.loads((folder / "report.json").read_text())["trials"]
        self.folder = folder
        self.forked = sum(trial["engine"] == "fork" for trial in trials)
        self.judgements = {
            trial["spec"]: (
                trial["verdict"],
                [finding["kind"] for finding in trial["findings"]],
                [note["kind"] for note in trial["notes"]],
            )
            for trial in trials
        }


@pytest.fixture
def both(product, tmp_path):
    """Sweeps with each engine, checks that they agree, and returns the fork engine's sweep."""

    def run(*command, **options):
        with ThreadPoolExecutor() as pool:
            forked, restarted = pool.map(
                lambda engine: Sweep(product, engine, tmp_path / engine, *command, **options),
                ["fork", "restart"],
            )
        assert forked.judgements == restarted.judgements != {}
        assert restarted.forked == 0
        return forked

    return run


@pytest.mark.parametrize("name", BUGS + [f"{bug}.fixed" for bug in BUGS] + CORRECT)
def test_engines_agree(product, both, name):
    flags = ["--device=sim:2"] if name.startswith("device_") else []
    sweep = both(product.program(f"sweep.{name}.O2.cudart_static"), flags=flags)
    assert sweep.forked > 0 or "hung" in {verdict for verdict, _, _ in sweep.judgements.values()}


@pytest.mark.parametrize(
    ("scenario", "need"),
    [
        ("late_input", None),
        ("idle_thread", None),
        ("notices_nothing", None),
        ("appends", "to write a file"),
        ("temporary_file", "system call"),
        ("shared_memory", "memory that it does not have"),
        ("pinned_memory", "memory that it does not have"),
        ("worker_thread", "another thread"),
    ],
)
def test_host_keeps_its_own_result(product, both, scenario, need):
    sweep = both(product.program("side_effects"), scenario, flags=["-j1"])
    results = (sweep.folder / "results").read_text().splitlines()
    assert {verdict for verdict, _, _ in sweep.judgements.values()} == {"reported"}
    assert "WRONG" not in results
    assert results.count("right") == 3, "two clean runs and one host"
    assert not list(sweep.folder.glob("temporary-*"))
    # The simulated device's pinned memory is private, so a trial may write it.
    if need and (scenario != "pinned_memory" or product.has_gpu):
        assert f"would need {need}" in sweep.stderr
    else:
        assert sweep.forked == len(sweep.judgements)


def test_each_trial_s_writes_happen_once(product, both):
    sweep = both(product.program("side_effects"), "appends", flags=["-j1"])
    assert (sweep.folder / "results").read_text().count("buffered") == 3 + len(sweep.judgements)


def test_trial_may_record_many_more_sites_than_its_host_has(product, both):
    sweep = both(product.program("side_effects"), "long_error_path", flags=["-j1"])
    assert sweep.forked == len(sweep.judgements)


def test_program_under_a_shell_is_restarted(product, both):
    sweep = both("sh", "-c", f"{product.program('side_effects')} late_input || exit 7")
    assert sweep.forked == 0


def test_output_before_the_fork_belongs_to_the_trial(product, both):
    sweep = both("sh", "-c", f"echo starting; exec {product.program('side_effects')} late_input")
    report = (sweep.folder / "report.json").read_text()
    assert sweep.forked == len(sweep.judgements)
    assert report.count('starting\\na GPU call failed"') == sweep.forked
