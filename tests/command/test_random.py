"""Random rules, the fault log and --replay."""

import json
import re
from pathlib import Path

import pytest

SPEC = "cudaMalloc:20%"


@pytest.fixture
def job(product):
    """Runs a forking program and then another, and returns the faults of its three processes."""
    steps = product.program("steps_static")

    def run(*flags, **options):
        script = f"{steps} fork many=200; {steps} many=200"
        result = product.gpufault("run", *flags, "sh", "-c", script, **options)
        assert result.returncode == 0, result.stderr
        run.stderr = result.stderr
        return re.findall(r"(?:#\d+ )+", result.stdout)

    return run


def test_same_seed_gives_the_same_faults_and_each_process_its_own(job):
    faults = job("--spec", SPEC, "--seed=7")
    assert len(set(faults)) == 3
    assert job("--spec", SPEC, "--seed=7") == faults
    assert set(job("--spec", SPEC, "--seed=8")).isdisjoint(faults)
    assert set(job("--spec", SPEC, "--seed=7", env={"RANK": 1})).isdisjoint(faults)


def test_seed_is_printed_when_not_given(job):
    faults = job("--spec", SPEC)
    (seed,) = re.findall(r"FAULT_SEED=(\d+)", job.stderr)
    assert job("--spec", SPEC, env={"FAULT_SEED": seed}) == faults


def test_replay_injects_exactly_the_logged_faults(job, tmp_path):
    log = tmp_path / "log"
    faults = job("--spec", "@alloc:20%:oom:size=8:max=30:after=5", "--log", log)
    assert len(log.read_text().splitlines()) == sum(each.count("#") for each in faults)
    assert job("--replay", log) == faults


def test_log_is_complete_after_a_kill(product, tmp_path):
    log = tmp_path / "log"
    product.run("cudaMalloc:2+", "steps_static", "many=4", "kill", flags=["--log", log])
    faults = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["function"], each["call"], each["error"]) for each in faults] == [
        ("cudaMalloc", call, 2) for call in (2, 3, 4)
    ]


def test_many_processes_write_whole_lines(product, tmp_path):
    log = tmp_path / "log"
    script = (
        f"for n in 1 2 3 4 5 6 7 8; do {product.program('steps_static')} many=2000 & done; wait"
    )
    product.gpufault("run", "--spec=cudaMalloc:*", "--log", log, "sh", "-c", script)
    faults = [json.loads(line) for line in log.read_text().splitlines()]
    assert len({(each["pid"], each["call"]) for each in faults}) == 16000


STORED = Path(__file__).parent / "log-schema-1.jsonl"


def test_stored_log_still_replays(product):
    result = product.run(None, "steps_static", "many=9", flags=["--replay", STORED])
    assert (result.stdout, result.returncode) == ("#2 #7 0 ", 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "has no fault to replay"),
        (lambda text: text[:-20], "log:2: it is not a line of a fault log"),
        (lambda text: text.replace('"schema":1', '"schema":2'), "needs a newer gpufault"),
        (lambda text: text + text.replace("4242", "4243"), "a second run"),
        (lambda text: text.replace(":7:", ":70:"), None),
    ],
)
def test_log_that_cannot_be_replayed_exactly_does_not_pass(product, tmp_path, change, message):
    log = tmp_path / "log"
    log.write_text(change(STORED.read_text()))
    result = product.run(None, "steps_static", "many=9", flags=["--replay", log])
    assert result.returncode == 125
    assert (message or "fired 1 of its 2") in result.stderr
