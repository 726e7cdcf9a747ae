"""A sweep that could not look everywhere is no pass, unless the user says that it may be."""

import copy
import json

import pytest


def with_unjudged(sweep, verdict):
    trial = copy.deepcopy(sweep["trials"][0]) | {"verdict": verdict, "output": "its last words"}
    return sweep | {"trials": [*sweep["trials"], trial]}


@pytest.mark.parametrize(
    "change",
    [
        {"gaps": [{"kind": "clean-run-failed", "message": "the reason"}]},
        {"gaps": [{"kind": "limit", "message": "the reason"}]},
        {
            "gaps": [
                {"kind": "budget", "message": "no time"},
                {"kind": "other", "message": "the reason"},
            ]
        },
        {"unmodelled": ["the reason"]},
    ],
)
def test_a_gap_fails_unless_it_is_allowed(report, clean_sweep, tmp_path, change):
    result = report(
        clean_sweep | change, "--junit=a.xml", "--json=a.json", "--write-accepted=known"
    )
    assert result.returncode == 125
    assert "the reason" in result.stderr and "--allow-incomplete" in result.stderr
    assert "No findings" not in result.stdout
    assert 'errors="1"' in (tmp_path / "a.xml").read_text()
    assert not json.loads((tmp_path / "a.json").read_text())["summary"]["passed"]
    allowed = report(clean_sweep | change, "--allow-incomplete")
    assert allowed.returncode == 0
    assert "the reason" in allowed.stdout


def test_a_limit_in_one_shard_fails_it_and_the_whole(report, clean_sweep):
    first, second = (clean_sweep | {"shard": shard, "shard_count": 2} for shard in (1, 2))
    assert report(first, second).returncode == 0
    assert report(first, second | {"gaps": [{"kind": "limit", "message": "x"}]}).returncode == 125


@pytest.mark.parametrize("verdict", ["not-reached", "inconclusive", "unproven"])
def test_an_unjudged_trial_can_be_accepted_as_a_finding_can(report, clean_sweep, verdict):
    sweep = with_unjudged(clean_sweep, verdict)
    result = report(sweep)
    assert result.returncode == 125
    assert "| its last words" in result.stdout
    assert report(sweep, "--allow-incomplete").returncode == 0
    assert report(sweep, "--write-accepted=known").returncode == 0
    assert report(sweep, "--accepted=known").returncode == 0

    sweep["trials"].append(sweep["trials"][1] | {"verdict": verdict})
    assert report(sweep, "--accepted=known").returncode == 125


def test_a_chaos_run_with_no_fault_is_no_gap(report, clean_sweep):
    chaos = clean_sweep | {"mode": "chaos"}
    assert report(with_unjudged(chaos, "not-reached")).returncode == 0
    assert report(with_unjudged(chaos, "inconclusive")).returncode == 125


def test_a_site_that_was_left_out_is_no_gap(report, clean_sweep):
    sites = [site | {"skipped": "a repeat"} for site in clean_sweep["sites"]]
    assert report(clean_sweep | {"sites": sites}).returncode == 0


@pytest.mark.parametrize("kind", ["interrupted", "not-intercepted", "shard-missing"])
def test_some_gaps_are_never_allowed(report, clean_sweep, kind):
    sweep = clean_sweep | {"gaps": [{"kind": kind, "message": "x"}]}
    assert report(sweep, "--allow-incomplete").returncode == 125


def test_a_mistyped_input_shows_the_programs_own_words(product):
    script = '"$0" >/dev/null && cat mistyped.txt'
    words = ["--only=cudaFree", "--", "sh", "-c", script, product.program("report_defects")]
    result = product.gpufault("sweep", *words)
    assert result.returncode == 125
    assert "| cat: mistyped.txt: No such file or directory" in result.stdout
