"""The files that the first release wrote of defects.c still open, and accept what they accepted."""

import json

import pytest


@pytest.fixture
def old_report(samples):
    return json.loads((samples / "defects-report-1.json").read_text())


@pytest.fixture
def old_accepted(samples, tmp_path):
    path = tmp_path / "accepted.json"
    path.write_text((samples / "defects-accepted-1.json").read_text())
    return path


def findings_of(document, function):
    return [
        finding
        for trial in document["trials"]
        for finding in trial["findings"]
        if trial["stack"][0]["function"] == function
    ]


def test_a_report_opens_whole(report, old_report, old_accepted):
    written = json.loads(report(old_report, "--json", "-").stdout)
    assert written["schema"] == 2
    for key in "clean_runs", "sites":
        assert written[key] == old_report[key]
    assert all(
        old.items() <= new.items()
        for old, new in zip(old_report["trials"], written["trials"], strict=True)
    )
    assert report(old_report, "--accepted", old_accepted).returncode == 0


def test_todays_sweep_is_accepted_and_its_reasons_are_kept(product, old_accepted):
    def sweep(*flags):
        return product.gpufault("sweep", *flags, "--", product.program("report_defects"))

    assert sweep().returncode == 1
    result = sweep("--accepted", old_accepted)
    assert result.returncode == 0, result.stdout

    document = json.loads(old_accepted.read_text())
    for entry in document["accepted"]:
        entry["why"] = entry["function"]
    old_accepted.write_text(json.dumps(document))
    assert sweep("--write-accepted", old_accepted).returncode == 0
    rewritten = json.loads(old_accepted.read_text())
    assert rewritten["version"] == 2
    assert {entry.get("why") for entry in rewritten["accepted"]} == {
        entry["why"] for entry in document["accepted"]
    }


@pytest.mark.parametrize(
    ("kind", "status"),
    [("changed-result", 0), ("exit-zero", 0), ("silent", 0), ("leak", 1), ("crashed", 1)],
)
def test_an_old_entry_accepts_the_same_defect_by_another_name(
    report, old_report, old_accepted, kind, status
):
    cause = {
        "message": "here",
        "is_cause": True,
        "stack": [{"file": "a.c", "line": 1, "source": "f();"}],
    }
    for finding in findings_of(old_report, "ignores"):
        finding.update(kind=kind, locations=[cause])
    assert report(old_report, "--accepted", old_accepted).returncode == status


def test_an_entry_that_was_not_looked_for_keeps_its_old_meaning(report, old_report, old_accepted):
    part = old_report | {"trials": old_report["trials"][:1], "narrowed": True}
    report(part, "--write-accepted", old_accepted)
    for finding in findings_of(old_report, "ignores"):
        finding["kind"] = "changed-result"
    assert report(old_report, "--accepted", old_accepted).returncode == 0


def test_a_new_entry_accepts_only_its_own_kind(report, old_report, tmp_path):
    report(old_report, "--write-accepted", "new.json")
    for finding in findings_of(old_report, "ignores"):
        finding["kind"] = "changed-result"
    assert report(old_report, "--accepted", "new.json").returncode == 1


@pytest.mark.parametrize("flags", [["--only=cudaMalloc"], ["--skip=cudaMemcpy"], ["--quick"]])
def test_a_narrowed_sweep_deletes_no_entry(product, tmp_path, flags):
    path = tmp_path / "accepted.json"
    command = ["--write-accepted", path, "--", product.program("report_defects")]
    product.gpufault("sweep", *command)
    document = json.loads(path.read_text())
    for entry in document["accepted"]:
        entry["why"] = "known"
    path.write_text(json.dumps(document))
    assert product.gpufault("sweep", *flags, *command).returncode == 0
    assert json.loads(path.read_text()) == document
