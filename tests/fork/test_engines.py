"""Both engines give the same verdicts and findings, and a fork never disturbs its parent."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SWEEP_TESTS = Path(__file__).parent.parent / "sweep"
BUGS = [source.stem for source in sorted((SWEEP_TESTS / "bugs").iterdir())]
CORRECT = [source.stem for source in sorted((SWEEP_TESTS / "correct").iterdir())]
CALL_ONLY_IN_A_CHILD = ["death_test"]


class Sweep:
    def __init__(self, product, engine, folder, *command, flags=()):
        (folder / "cache").mkdir(parents=True)
        (folder / "input").write_text("abcdef")
        flags = [f"--engine={engine}", "--json=report.json", *flags]
        # What is written to a cache is not put back, so a test can read it afterwards.
        options = {"cwd": folder, "env": {"CUDA_CACHE_PATH": folder / "cache"}}
        self.stderr = product.gpufault("sweep", *flags, "--", *command, **options).stderr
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
    verdicts = {verdict for verdict, _, _ in sweep.judgements.values()}
    assert sweep.forked > 0 or "hung" in verdicts or name in CALL_ONLY_IN_A_CHILD


@pytest.mark.parametrize(
    ("scenario", "need"),
    [
        ("late_input", None),
        ("logs", None),
        ("nameless_file", None),
        ("idle_thread", None),
        ("worker_thread", None),
        ("busy_threads", None),
        ("calls_on_a_worker", None),
        ("thread_on_failure", None),
        ("notices_nothing", None),
        ("long_error_path", None),
        ("temporary_file", "to remove or rename"),
        ("shared_memory", "memory that it does not have"),
        ("pinned_memory", "memory that it does not have"),
    ],
)
def test_parent_keeps_its_own_result(product, both, scenario, need):
    # A second fault at each site of the long path would take minutes by restart.
    flags = ["-j1", "--quick"] if scenario == "long_error_path" else ["-j1"]
    sweep = both(product.program("side_effects"), scenario, flags=flags)
    results = (sweep.folder / "cache/results").read_text().splitlines()
    assert {verdict for verdict, _, _ in sweep.judgements.values()} == {"reported"}
    assert set(results) == {"right"}
    assert len(results) >= 3, "two clean runs and a parent"
    assert {path.name for path in sweep.folder.iterdir()} == {"cache", "input", "report.json"}
    # The simulated device's pinned memory is private, so a trial may write it.
    if need and (scenario != "pinned_memory" or product.has_gpu):
        assert f"would need {need}" in sweep.stderr
    else:
        assert sweep.forked == len(sweep.judgements), sweep.stderr


def test_program_that_notices_the_time_of_its_trials_is_restarted(product, both):
    both(product.program("side_effects"), "own_deadline", flags=["-j1"])


WRAPPERS = {
    "sh": ["sh", "-c", "PROGRAM || exit 7"],
    "sh with a log": ["sh", "-c", "PROGRAM > out; s=$?; cat out; exit $s"],
    "env": ["env", "A=b", "sh", "-c", "exec PROGRAM"],
    "timeout": ["timeout", "100", "sh", "-c", "exec PROGRAM"],
    "cmake": ["cmake", "-P", "SCRIPT"],
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_trials_fork_behind_a_wrapper(product, both, tmp_path, wrapper):
    program = f"{product.program('bench_sites')} 5 1"
    script = tmp_path / "run.cmake"
    script.write_text(f"execute_process(COMMAND {program} COMMAND_ERROR_IS_FATAL ANY)")
    words = [
        w.replace("PROGRAM", program).replace("SCRIPT", str(script)) for w in WRAPPERS[wrapper]
    ]
    sweep = both(*words, flags=["--thorough"])
    assert sweep.forked >= 0.9 * len(sweep.judgements), sweep.stderr


@pytest.mark.parametrize("rest", ["|| true", "2>&1 | grep -q nothing; true", "2>&1 | cat"])
def test_wrapper_that_hides_a_failure_is_not_mistaken(product, both, rest):
    sweep = both("sh", "-c", f"{product.program('side_effects')} late_input {rest}")
    assert "reported" not in {verdict for verdict, _, _ in sweep.judgements.values()}


def test_output_before_the_fork_belongs_to_the_trial(product, both):
    sweep = both("sh", "-c", f"echo starting; exec {product.program('side_effects')} late_input")
    report = (sweep.folder / "report.json").read_text()
    assert sweep.forked == len(sweep.judgements)
    assert report.count('starting\\na GPU call failed"') == sweep.forked
