"""What a sweep tries, and how its flags change that."""

import re
import shutil

import pytest


@pytest.fixture
def program(product):
    return lambda name, build="O2.cudart": product.program(f"sweep.{name}.{build}")


def without_sites(specs):
    return sorted(re.sub(":site=[0-9a-f]{12}", "", spec) for spec in specs)


def test_the_default_plan(sweep, program):
    assert without_sites(sweep(program("partial_loop.fixed", "O0.cudart")).specs) == [
        *["cudaFree:1:1", "cudaFree:2:1"],
        *["cudaMalloc:1:2", "cudaMalloc:1:nodevice", "cudaMalloc:1:nodriver", "cudaMalloc:2:2"],
    ]
    assert {"cudaMemcpy:1:1", "cudaMemcpy:1:700", "cudaDeviceSynchronize:1:700"} < set(
        without_sites(sweep(program("unchecked_launch.fixed")).specs)
    )


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("retry_frees_twice", {"stays-short", "lost-context", "second-fault"}),
        ("unchecked_launch", {"fails-later", "lost-context"}),
        ("already_registered", {"expected-status"}),
        ("normal_status", {"not-ready", "fails-later", "second-fault"}),
    ],
)
def test_each_kind_of_trial_is_planned_where_it_applies(sweep, program, name, kinds):
    trials = sweep(program(f"{name}.fixed", "O0.cudart")).trials
    assert {trial.get("kind") for trial in trials} == {None, "no-device", "no-driver", *kinds}


def test_a_call_after_main_also_finds_the_runtime_unloading(sweep, program):
    result = sweep(program("runtime_unloading.fixed"), flags=["--only", "cudaFree"])
    assert without_sites(result.specs) == ["cudaFree:1:1", "cudaFree:1:4"]


def test_tests_that_reach_the_same_line_share_a_trial(sweep, program):
    result = sweep(program("many_tests"), flags=["--quick"])
    result.assert_clean()
    assert (len(result.report["sites"]), len(result.trials)) == (3, 1)
    assert len({t["site"] for t in sweep(program("many_tests"), flags=["--thorough"]).trials}) == 3


def test_quick_tries_each_site_once(sweep, program):
    result = sweep(program("unchecked_launch.fixed"), flags=["--quick"])
    assert sorted(trial["site"] for trial in result.trials) == sorted(
        site["id"] for site in result.report["sites"]
    )


def test_thorough_tries_every_occurrence_and_error_and_poison(sweep, program):
    result = sweep(program("partial_loop.fixed", "O0.cudart"), flags=["--thorough"])
    result.assert_clean()
    assert len(set(result.specs)) == len(result.specs)
    assert {"cudaMalloc:3:2", "cudaMalloc:1:1", "cudaMalloc:1:700", "cudaMalloc:1:2:poison"} < set(
        without_sites(result.specs)
    )


@pytest.mark.parametrize(
    ("flags", "functions"),
    [
        (["--only", "@alloc, CUDAMEMCPY"], {"cudaMalloc", "cudaMemcpy"}),
        (["--skip", "@wait", "--skip", "cudaM*"], {"cudaLaunchKernel"}),
        (["--module", "sweep.unchecked*", "--only", "@alloc"], {"cudaMalloc"}),
    ],
)
def test_choice_of_functions(sweep, program, flags, functions):
    assert sweep(program("unchecked_launch.fixed"), flags=flags).functions == functions


def test_shards_make_up_the_whole(sweep, program):
    command = program("exits_with_memory")
    shards = [sweep(command, flags=["--shard", f"{part}/2"]) for part in (1, 2)]
    assert sorted(shards[0].specs + shards[1].specs) == sorted(sweep(command).specs)
    assert shards[0].report["plan"] == shards[1].report["plan"]


def test_a_spec_repeats_its_trial_from_another_folder(product, sweep, program, tmp_path):
    original = program("one_caller_only", "O0.cudart_static")
    trial, _ = sweep(original).findings[0]
    moved = shutil.copy(original, tmp_path)
    assert product.gpufault("run", "--spec", trial["spec"], "--", moved).returncode in (-11, 139)


def test_a_stripped_program_gets_the_same_findings(product, sweep, program, tmp_path):
    stripped = tmp_path / "app"
    for name, kinds in [("partial_construction", {"leak"}), ("exits_with_memory", set())]:
        product.start("strip", "-o", stripped, program(name, "O0.cudart"), check=True)
        assert sweep(stripped).kinds == kinds


def test_stacks_that_are_cut_short_show_no_leak(sweep, program):
    sweep(program("no_unwind_tables")).assert_clean()


def test_strict_makes_notes_findings(sweep, program):
    assert sweep(program("exits_with_memory"), flags=["--strict"]).kinds == {"leak", "ignored"}


def test_every_run_reads_the_input(sweep, program, tmp_path):
    (tmp_path / "input").write_text("go\n")
    script = f"read word && {program('exit_zero.fixed')}"
    sweep("sh", "-c", script, flags=["--input", tmp_path / "input"]).assert_clean()
    with (tmp_path / "input").open() as redirected:
        sweep("sh", "-c", script, stdin=redirected).assert_clean()


def test_rules_in_the_callers_environment_are_left_out(sweep, program):
    sweep(program("exit_zero.fixed"), env={"FAULT_SPEC": "cudaMalloc"}).assert_clean()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-- true", "no GPU call was seen"),
        ("-- /no/such/program", "/no/such/program"),
        ("", "a command is missing"),
        ("--only cudaMaloc -- APP", "cudaMalloc"),
        ("--only @nccl -- APP", "none of the sites"),
        ("--skip-module * -- APP", "none of the sites"),
        ("--rank 7 -- APP", "--rank"),
        ("--shard 3/2 -- APP", "from 1 to 2"),
        ("--shard 3 -- APP", "such as 2/8"),
        ("-j 0 -- APP", "--jobs"),
        ("--budget soon -- APP", "--budget"),
        ("--engine warp -- APP", "--engine"),
        ("--quick --thorough -- APP", "not both"),
        ("--input /no/such/file -- APP", "--input"),
        ("--ctest /no/such/folder", "/no/such/folder"),
    ],
)
def test_nothing_to_judge_is_status_125(product, program, words, message):
    words = [program("exit_zero") if word == "APP" else word for word in words.split()]
    result = product.gpufault("sweep", *words)
    assert result.returncode == 125
    assert message in result.stderr
