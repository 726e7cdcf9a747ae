"""gpufault chaos finds failures that need several faults, and shrinks them."""

import json
import re
import signal
import subprocess
import time

import pytest

RULES = ["--spec", "cudaMalloc:20%"]


@pytest.fixture
def chaos(product, tmp_path):
    def run(name, *flags):
        words = ["--seed", 1, "--json", "out.json", *flags, "--", product.program("chaos_subject")]
        (tmp_path / "out.json").unlink(missing_ok=True)
        result = product.gpufault("chaos", *words, name, cwd=tmp_path)
        if (tmp_path / "out.json").exists():
            result.report = json.loads((tmp_path / "out.json").read_text())
            result.failures = [trial for trial in result.report["trials"] if trial["findings"]]
        return result

    return run


@pytest.mark.parametrize("name", ["pair", "late_pair", "child_pair"])
def test_a_bug_that_needs_two_faults_is_shrunk_to_those_two(product, chaos, name):
    result = chaos(name, *RULES, "--runs", 100)
    assert result.returncode == 1
    assert result.report["summary"]["findings"] == 1
    assert result.failures[0]["faults_fired"] > 2
    assert {(trial["verdict"], len(trial["faults"])) for trial in result.failures} == {
        ("crashed", 2)
    }

    spec = re.search(r"spec: FAULT_SPEC=(\S+)", result.stdout)[1]
    repeated = product.run(spec, "chaos_subject", name)
    assert repeated.returncode == (1 if name == "child_pair" else -signal.SIGSEGV)
    assert repeated.stderr.count("cudaMalloc fails") == 2


def test_the_default_rules_find_it_too(chaos):
    result = chaos("pair")
    assert (result.returncode, len(result.report["trials"])) == (1, 200)
    assert len(result.failures[0]["faults"]) == 2


def test_two_bugs_are_two_findings(chaos):
    result = chaos("two_bugs", *RULES, "--runs", 150)
    assert result.report["summary"]["findings"] == 2
    assert {len(trial["faults"]) for trial in result.failures} == {1, 2}


def test_a_correct_program_passes_unless_its_exit_is_forbidden(chaos):
    result = chaos("retries", *RULES, "--runs", 40)
    assert result.returncode == 0
    assert {trial["verdict"] for trial in result.report["trials"]} == {"recovered", "reported"}
    forbidden = chaos("retries", *RULES, "--runs", 40, "--fail-on", "reported")
    assert forbidden.returncode == 1
    assert {len(trial["faults"]) for trial in forbidden.failures} == {3}


def test_one_seed_gives_one_result_however_it_is_split(product, chaos, tmp_path):
    def essence(report):
        return sorted((t["seed"], t["verdict"], t["faults_fired"]) for t in report["trials"])

    whole = chaos("pair", "--runs", 30, "-j", 1).report
    for shard in 1, 2:
        chaos("pair", "--runs", 30, "-j", 4, "--shard", f"{shard}/2")
        (tmp_path / "out.json").rename(tmp_path / f"{shard}.json")
    merged = product.gpufault("report", "1.json", "2.json", "--json", "-", cwd=tmp_path)
    assert essence(json.loads(merged.stdout)) == essence(whole)


def test_a_failure_that_does_not_repeat_is_no_finding(chaos, tmp_path):
    (tmp_path / "crash-once").touch()
    result = chaos("flaky", *RULES, "--runs", 30)
    assert result.failures == []
    assert "did not repeat" in result.stdout


def test_a_time_budget_ends_the_search(chaos):
    result = chaos("retries", *RULES, "--budget", "4s")
    assert (result.returncode, result.report["partial"]) == (0, False)
    assert chaos("retries", "--budget", "1s", "--runs", 1000000).report["partial"]


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("retries", ["--spec", "cudaMemset:50%", "--runs", 4], "nothing could be judged"),
        ("retries", ["--spec", "cudaMalloc:3"], "no random rule"),
        ("retries", ["--spec", "cudaMaloc:3%"], "cudaMalloc"),
        ("retries", ["--runs", 0], "--runs"),
        ("nothing", [], "no GPU call"),
    ],
)
def test_no_fault_is_no_pass(chaos, name, flags, message):
    result = chaos(name, *flags)
    assert result.returncode == 125
    assert message in result.stderr


def test_an_interrupt_writes_a_partial_report_and_leaves_nothing(product, tmp_path):
    count = "env -u LD_PRELOAD sh -c 'echo >> started'"
    script = f"{count}; exec {product.program('chaos_subject')} retries"
    words = [product.command, "chaos", "--budget", "10m", "--json", "out.json", "sh", "-c", script]
    started = tmp_path / "started"
    started.touch()
    with subprocess.Popen(words, cwd=tmp_path, env=product.environment(TMPDIR=tmp_path)) as process:
        while started.stat().st_size < 10 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 128 + signal.SIGINT
    assert json.loads((tmp_path / "out.json").read_text())["partial"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.json", "started"]
