"""The exit status: --fail-on, --strict, accepted findings, and results that are no pass."""

import copy
import json

import pytest


def user_frames(sweep):
    for trial in sweep["trials"]:
        places = [place for finding in trial["findings"] for place in finding["locations"]]
        for holder in [trial, *places]:
            yield from (frame for frame in holder["stack"] if "source" in frame)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ([], 0),
        (["--strict"], 1),
        (["--fail-on", "aborted"], 1),
        (["--fail-on", " Not_Reached, ABORTED,"], 1),
        (["--fail-on", "hung", "--fail-on", "ignored"], 1),
        (["--fail-on", "reported,leak"], 0),
        (["--fail-on", "abort"], 125),
        (["--fail-on", ""], 125),
    ],
)
def test_flags_decide_what_fails(report, clean_sweep, flags, status):
    assert report(clean_sweep, *flags).returncode == status


def test_a_forbidden_verdict_stays_a_finding_in_the_json(report, clean_sweep):
    report(clean_sweep, "--fail-on", "aborted", "--json", "out.json")
    for flags in [], ["--fail-on", "aborted"]:
        result = report("out.json", *flags)
        assert (result.returncode, result.stdout.count("[aborted]")) == (1, 1)


@pytest.mark.parametrize(
    "change",
    [
        {"trials": []},
        {"trials": [{"function": "f", "spec": "f", "verdict": "not-reached", "findings": []}]},
        {"gaps": [{"kind": "interrupted", "message": "stopped by Ctrl-C"}]},
        {"gaps": [{"kind": "not-intercepted", "message": "a static program"}]},
        {"partial": True},
    ],
)
def test_what_was_not_judged_passes_in_no_format(report, clean_sweep, tmp_path, change):
    result = report(clean_sweep | change, "--junit", "a.xml", "--sarif", "a.sarif", "--json", "a")
    assert result.returncode == 125
    assert "No result" in result.stdout
    assert 'errors="1"' in (tmp_path / "a.xml").read_text()
    assert '"executionSuccessful": false' in (tmp_path / "a.sarif").read_text()
    assert report("a").returncode == 125


def test_a_spent_budget_passes_but_is_marked_partial(report, clean_sweep):
    result = report(clean_sweep | {"gaps": [{"kind": "budget", "message": "out of time"}]})
    assert result.returncode == 0
    assert "(partial)" in result.stdout


@pytest.fixture
def gate(report, samples):
    return lambda sweep: report(
        sweep, "--allow-incomplete", "--accepted", samples / "accepted-1.json"
    )


def test_accepted_findings_survive_moved_and_reformatted_lines(gate, sweep):
    for frame in user_frames(sweep):
        frame["line"] += 100
        frame["offset"] += 7
        frame["file"] = frame["file"].replace("/src", "/other/checkout")
        frame["source"] = "\t" + frame["source"].replace(", ", ",") + " // see above"
    result = gate(sweep)
    assert result.returncode == 0
    assert "No new findings, 3 accepted" in result.stdout


def test_accepted_findings_hold_where_the_source_is_absent(gate, sweep):
    for frame in list(user_frames(sweep)):
        del frame["source"]
    assert gate(sweep).returncode == 0


@pytest.mark.parametrize(
    ("frame", "change"),
    [
        (1, {"line": 28, "source": "cudaMemcpy(other, grid, size, cudaMemcpyDeviceToHost);"}),
        (1, {"line": 28}),
        (2, {"function": "new_caller"}),
        (2, {"line": 90}),
    ],
)
def test_a_new_finding_beside_an_accepted_one_fails(gate, sweep, frame, change):
    added = copy.deepcopy(sweep["trials"][5])
    added["stack"][frame] |= change
    sweep["trials"].append(added)
    assert gate(sweep).returncode == 1


def test_rewriting_keeps_reasons_and_drops_only_what_is_fixed(report, sweep, tmp_path):
    path = tmp_path / "accepted.json"

    def rewrite(changed):
        assert report(changed, "--allow-incomplete", "--write-accepted", path).returncode == 0
        return json.loads(path.read_text())

    document = rewrite(sweep)
    document["accepted"][0] |= {"why": "upstream's bug", "kind": " Hung"}
    path.write_text("\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n"))
    only_the_hang = sweep | {"trials": sweep["trials"][-1:]}
    assert len(rewrite(only_the_hang)["accepted"]) == 6  # the sample has a gap
    assert len(rewrite(only_the_hang | {"gaps": [], "narrowed": True})["accepted"]) == 6
    assert len(rewrite(only_the_hang | {"gaps": [], "sites": []})["accepted"]) == 6
    [entry] = rewrite(only_the_hang | {"gaps": []})["accepted"]
    assert (entry["kind"], entry["why"]) == ("hung", "upstream's bug")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int main;", "line 1 is not JSON"),
        ('{"version": 3, "accepted": []}', "later release"),
        ('{"version": 1, "accepted": [{"kind": "leek", "call": "f"}]}', "'leek'"),
        ('{"version": 1, "accepted": [{"kind": "leak", "call": "f", "fiel": ""}]}', "fiel"),
    ],
)
@pytest.mark.parametrize("flag", ["--accepted", "--write-accepted"])
def test_another_file_is_refused_and_left_alone(report, sweep, tmp_path, flag, text, message):
    (tmp_path / "other").write_text(text)
    result = report(sweep, flag, "other")
    assert result.returncode == 125
    assert message in result.stderr
    assert (tmp_path / "other").read_text() == text
