"""Whatever a trial does, the sweep ends, judges it for what it was, and leaves nothing behind."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

SIM = ["--device", "sim"]
# A sweep undoes what the injector sees.
LASTING_MKDIR = "env -u LD_PRELOAD mkdir"


@pytest.fixture
def program(product):
    return lambda name: product.program(f"sweep.{name}.O2.cudart")


@pytest.fixture
def misbehave(product, sweep, program, tmp_path):
    """Sweeps the one allocation of `misbehaves`, and checks that nothing is left of it."""

    def run(way, *words, flags=()):
        scratch = tmp_path / "scratch"
        scratch.mkdir()
        command = [program("misbehaves"), way, *words, tmp_path]
        result = sweep(*command, flags=["--quick", *flags], cwd=scratch, env={"TMPDIR": scratch})
        assert not product.processes_with(tmp_path)
        assert not list(scratch.iterdir())
        return result

    return run


@pytest.mark.parametrize(
    ("way", "verdict", "kinds"),
    [
        ("daemonize", "reported", set()),
        ("close", "crashed", {"crashed"}),
        ("heap", "crashed", {"crashed"}),
        ("handler", "reported", set()),
        ("sleep", "reported", set()),
        ("scribble", "inconclusive", set()),
    ],
)
def test_verdict(misbehave, way, verdict, kinds):
    result = misbehave(way)
    assert (result.verdicts, result.kinds) == ({verdict}, kinds), result.text


@pytest.mark.parametrize("way", ["flood", "spin"])
def test_a_trial_that_keeps_busy_is_not_called_hung(misbehave, way):
    result = misbehave(way, flags=["--timeout", "700ms"])
    assert (result.verdicts, result.status) == ({"inconclusive"}, 125)
    assert "--timeout" in result.trials[0]["reason"]
    assert len(result.trials[0]["output"]) < 10_000


def test_a_finding_that_does_not_repeat_is_inconclusive(misbehave, tmp_path):
    result = misbehave("once", tmp_path / "marker")
    assert (result.verdicts, result.kinds, result.status) == ({"inconclusive"}, set(), 125)
    assert result.trials[0]["notes"][-1]["message"].startswith("seen only once: ")


def test_a_command_that_is_not_repeatable_never_passes(sweep, program, tmp_path):
    script = f"{program('exit_zero.fixed')} && {LASTING_MKDIR} {tmp_path}/once"
    result = sweep("sh", "-c", script)
    assert (result.verdicts, result.status) == ({"inconclusive"}, 125)


def test_a_site_that_is_never_seen_again_is_not_reached(sweep, program, tmp_path):
    twice = f"{LASTING_MKDIR} {tmp_path}/once || {LASTING_MKDIR} {tmp_path}/twice"
    result = sweep("sh", "-c", f"if ({twice}) 2>/dev/null; then {program('exit_zero.fixed')}; fi")
    assert (result.verdicts, result.status) == ({"not-reached"}, 125)


def test_follows_threads_and_children(sweep, program):
    found = {
        (trial["function"], item["kind"]) for trial, item in sweep(program("workers")).findings
    }
    assert found == {("cudaEventCreate", "crashed"), ("cudaMemset", "leak")}


def test_a_clean_run_that_fails_is_still_a_baseline(sweep, program):
    result = sweep(program("fails_by_itself"), flags=["--quick"])
    assert {trial["function"]: trial["verdict"] for trial in result.trials} == {
        "cudaMalloc": "reported",
        "cudaMemset": "ignored",
        "cudaMemcpy": "reported",
    }
    assert "later sites were not reached" in result.text


def test_an_exit_on_the_error_is_not_taken_for_the_clean_runs_own(sweep, program):
    result = sweep(program("exits_beside_worker"), flags=["--quick", "--only=cudaMemcpy"])
    assert [trial["verdict"] for trial in result.trials] == ["reported"]
    assert not result.findings


def test_a_status_that_may_decide_a_failing_run_is_no_finding(sweep, program):
    result = sweep(program("expects_an_error"), flags=["--quick"])
    assert (result.status, result.kinds, result.verdicts) == (125, set(), {"reported"})


def test_an_exit_handlers_last_call_only_cleans_up(sweep, program):
    result = sweep(program("exit_handler"), flags=["--quick"])
    result.assert_clean()
    assert "the call only cleans up" in result.text


def test_check_macros_are_heard_without_their_messages(sweep, program):
    result = sweep(program("check_macros"), flags=["--quick"])
    [(trial, finding)] = result.findings
    assert (trial["function"], finding["kind"]) == ("cudaMemset", "ignored")
    assert "only logged" in finding["message"]


@pytest.mark.parametrize(
    ("blocking", "careful", "verdict"), [(0, 0, "reported"), (0, 1, "recovered"), (1, 0, None)]
)
def test_in_progress_is_tried_only_where_nccl_may_say_it(
    sweep, program, blocking, careful, verdict
):
    flags = [*SIM, "--only", "@collective,ncclGroupEnd"]
    result = sweep(program("non_blocking"), blocking, careful, flags=flags)
    tried = [trial for trial in result.trials if trial["error"] == "ncclInProgress"]
    expected = [("ncclAllReduce", verdict), ("ncclGroupEnd", verdict)] if verdict else []
    assert sorted((trial["function"], trial["verdict"]) for trial in tried) == expected
    assert result.kinds == ({"normal-status"} if verdict == "reported" else set()), result.text


def test_another_library_s_empty_last_error_may_stand_beside_the_true_status(sweep, program):
    assert sweep(program("two_statuses")).kinds == {"misreported"}
    sweep(program("two_statuses"), "cuRAND error").assert_clean()


def test_cost_does_not_grow_with_calls(product, sweep, program):
    if product.setting("GPUFAULT_SANITIZE"):
        pytest.skip("AddressSanitizer holds on to freed memory")

    def cost(rounds):
        report = sweep(program("many_calls"), rounds, flags=[*SIM, "--quick"]).report
        [run] = report["clean_runs"]
        assert (len(report["sites"]), run["calls"]) == (100, 100 * rounds)
        return map(int, run["output"].split())

    few_kib, few_bytes = cost(10)
    many_kib, many_bytes = cost(100_000)
    assert 0 < many_bytes == few_bytes
    assert many_kib < few_kib + 1024


def test_a_shard_past_the_limit_of_sites_is_refused(sweep, program):
    result = sweep(program("too_many_sites"), flags=["--shard", "1/2"])
    assert (result.status, result.gaps, result.trials) == (125, {"limit"}, [])


def test_the_budget_gives_a_partial_report(sweep, program):
    script = f"sleep 0.1; exec {program('many_calls')}"
    result = sweep(
        "sh", "-c", script, flags=[*SIM, "--budget", "2", "-j", "1", "--engine", "restart"]
    )
    assert result.gaps == {"budget"}
    assert 0 < len(result.trials) < 100


def test_an_interrupt_writes_a_partial_report(product, program, tmp_path):
    report, marker = tmp_path / "report.json", tmp_path / "in-trial"
    script = f'test -z "$FAULT_SPEC" || touch {marker}; exec {program("misbehaves")} spin {marker}'
    command = [product.command, "sweep", "--json", report, "--", "sh", "-c", script]
    with subprocess.Popen(command, env=product.environment()) as running:
        while not Path(marker).exists() and running.poll() is None:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
    assert running.returncode == 128 + signal.SIGINT
    assert [gap["kind"] for gap in json.loads(report.read_text())["gaps"]] == ["interrupted"]
    assert not product.processes_with(marker)
