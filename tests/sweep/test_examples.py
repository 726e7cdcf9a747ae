"""The examples show what their comments say."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def example(product):
    return lambda path: product.build / "examples" / path


def test_the_solver_leaks_and_misses_a_launch(sweep, example):
    assert sweep(example("07_sweep/solver")).kinds == {"leak", "ignored"}
    sweep(example("07_sweep/solver_fixed")).assert_clean()


def test_noexcept_is_terminated_and_the_frame_is_named(sweep, example):
    result = sweep(example("08_noexcept/hash_table"), flags=["--only", "@alloc", "--quick"])
    assert [trial["verdict"] for trial in result.trials] == ["terminated", "aborted"]
    [(_, finding)] = result.findings
    assert "HashTable::HashTable" in finding["message"]


def test_a_check_vanishes_under_ndebug(sweep, example):
    sweep(example("09_ndebug/upload_debug")).assert_clean()
    assert sweep(example("09_ndebug/upload_release")).kinds == {"ignored"}


@pytest.fixture
def sweep_job(product, sweep, example, tmp_path):
    """Four ranks on the simulated device, or two that share a real GPU."""
    ranks = 2 if product.has_gpu else 4
    shared_before = set(os.listdir("/dev/shm"))
    # The last word only marks this test's processes.
    yield (
        ranks,
        lambda name, *flags: sweep(example(f"20_ranks/{name}"), ranks, tmp_path, flags=flags),
    )
    assert not product.processes_with(tmp_path)
    left = set(os.listdir("/dev/shm")) - shared_before
    assert not [name for name in left if "nccl" in name or "gpufault" in name]


def test_peers_of_a_failed_rank_are_reported_as_hung(sweep_job):
    ranks, run = sweep_job
    result = run("train_hangs", "--only", "@collective", "--quick", "--rank", "1")
    [(trial, finding)] = result.findings
    assert (trial["rank"], finding["kind"]) == (1, "hung")
    assert [rank["rank"] for rank in trial["ranks"]] == list(range(ranks))
    for rank in trial["ranks"]:
        has_failed = rank["rank"] == 1
        assert rank["failed"] == has_failed
        assert rank.get("waits_in") == (None if has_failed else "ncclAllReduce")
        assert not rank["polled"]
        assert not rank["aborted"]
    files = [Path(frame.get("file", "")).name for frame in finding["locations"][0]["stack"]]
    assert "train.c" in files


def test_ranks_that_poll_and_abort_are_clean(product, sweep_job):
    ranks, run = sweep_job
    result = run("train_polls", *(["--only", "@collective,@copy"] if product.has_gpu else []))
    result.assert_clean()
    collectives = [trial for trial in result.trials if trial["function"] == "ncclAllReduce"]
    assert {trial["rank"] for trial in collectives} == set(range(ranks))
    assert any("async" in trial["spec"] for trial in collectives)
    assert {"fails-later", "rank-dies"} < {trial.get("kind") for trial in collectives}
    for trial in collectives:
        dies = trial.get("kind") == "rank-dies"
        assert all(rank["aborted"] or (dies and rank["failed"]) for rank in trial["ranks"])
