"""What each report says, and that a program's text stays text in it."""

import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest


def errors(result):
    return [line for line in result.stdout.splitlines() if ": error: " in line]


def test_one_root_cause_is_shown_once(report, sweep):
    result = report(sweep)
    assert result.returncode == 1
    assert [(line.split(": ")[0], line.split()[-1]) for line in errors(result)] == [
        ("/src/solver/solver.c:27:5", "[ignored]"),
        ("libpeer.so(peer_sum(float*)+0x1f)", "[hung]"),
        ("/src/solver/solver.c:12:5", "[leak]"),
    ]
    assert "also: when cudaEventCreate fails at /src/solver/solver.c:16" in result.stdout
    assert "also: the program crashed with SIGSEGV [crashed]" in result.stdout


def test_the_terminal_report_says_what_was_not_covered(report, sweep):
    text = report(sweep).stdout
    assert "was not judged: the site was called once this time [not-reached]" in text
    assert "incomplete: the clean run exited with status 1" in text
    assert "does not model cudaMallocArray" in text
    assert "(7 by restart, 1 by fork)" in text
    assert "rank 0 waits in ncclAllReduce" in text
    assert text.endswith("6 of 7 sites judged\n3 findings, 1 note, 1 trial not judged\n")


def test_colour_is_only_for_terminals(report, sweep):
    assert "\x1b" not in report(sweep).stdout
    assert "\x1b[1;31merror" in report(sweep, "--color=always").stdout


def test_the_line_to_paste_gives_back_the_very_words(report, sweep, awkward_sweep):
    words = [*awkward_sweep["clean_runs"][0]["command"], "", "it's", "*", "~", "a\\b"]
    sweep["clean_runs"] = [{"command": words}]
    line = re.search(r"repeat: (.*)", report(sweep).stdout)[1]
    script = 'gpufault() { printf "%s\\0" "$@"; }; ' + line
    echoed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert echoed.decode().split("\0")[-len(words) - 1 : -1] == words


def test_awkward_text_cannot_drive_the_terminal(report, awkward_sweep):
    text = report(awkward_sweep, "--verbose").stdout
    assert '<b x="1">' in text
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]|^::", text, re.MULTILINE)


def test_json_keeps_everything_in_the_kept_sample(report, sweep):
    def holds(written, original):
        if isinstance(original, dict):
            return all(holds(written[key], value) for key, value in original.items())
        if isinstance(original, list):
            return len(written) == len(original) and all(map(holds, written, original))
        return written == original

    written = json.loads(report(sweep, "--json", "-").stdout)
    assert holds(written, sweep | {"schema": 2})
    assert (written["summary"]["findings"], written["summary"]["passed"]) == (3, False)
    assert json.loads(report(written, "--json", "-").stdout) == written


def test_junit_has_a_case_for_each_trial(report, sweep):
    suite = ElementTree.fromstring(report(sweep, "--junit", "-").stdout)[0]
    counts = [suite.get(name) for name in ("tests", "failures", "skipped", "errors")]
    assert counts == ["9", "5", "1", "1"]
    kinds = [failure.get("type") for failure in suite.iter("failure")]
    assert sorted(kinds) == ["crashed", "hung", "ignored", "leak", "leak"]
    assert len({case.get("name") for case in suite.iter("testcase")}) == 9


def test_sarif_paths_are_relative_to_the_checkout(report, sweep, tmp_path):
    (tmp_path / ".git").mkdir()
    sweep = json.loads(json.dumps(sweep).replace("/src/solver/", f"{tmp_path}/my src/"))
    results = json.loads(report(sweep, "--sarif", "-").stdout)["runs"][0]["results"]
    assert [result["level"] for result in results] == ["error"] * 3 + ["note"]
    place = results[2]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"] == {"uri": "my%20src/solver.c", "uriBaseId": "SRCROOT"}
    assert place["region"]["startLine"] == 12


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.attributes, self.tags, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_keeps_text_as_text(report, awkward_sweep):
    page = Page(report(awkward_sweep, "--html", "-").stdout)
    assert '<b x="1">&amp;' in page.text
    assert not page.tags & {"script", "link", "img"}
    assert not {name for name, _ in page.attributes} & {"x", "src"}
    links = {value for name, value in page.attributes if name == "href"}
    assert links and links <= {f"#{value}" for name, value in page.attributes if name == "id"}


@pytest.mark.parametrize("edited", [False, True])
def test_the_page_shows_context_only_from_the_swept_source(report, sweep, tmp_path, edited):
    site = sweep["sites"][0]
    site["stack"][0]["file"] = str(tmp_path / "solver.c")
    lines = [f"line {number};" for number in range(1, 30)]
    lines[11 + edited] = site["stack"][0]["source"]
    (tmp_path / "solver.c").write_bytes("\r\n".join(lines).encode() + b"\xff")
    page = Page(report(sweep | {"sites": [site], "trials": []}, "--html", "-").stdout)
    assert "cudaMalloc(&solver->grid" in page.text
    assert ("line 11;" in page.text) != edited
    assert "line 25;" not in page.text


def test_findings_with_one_cause_are_one_whatever_failed(report, large_sweep):
    cause = {"message": "crashed here", "is_cause": True, "stack": [{"file": "a.c", "line": 9}]}
    for index, trial in enumerate(large_sweep["trials"]):
        kind = ("crashed", "bad-handle")[index % 2]
        trial["findings"] = [{"kind": kind, "message": "m", "locations": [cause]}]
    assert errors(report(large_sweep)) == ["a.c:9: error: m [bad-handle]"]


def test_a_large_report_is_short_and_starts_with_what_to_fix(report, large_sweep):
    lines = report(large_sweep).stdout.splitlines()
    assert re.fullmatch(r"\d+ findings. Fix these first:", lines[0])
    assert re.fullmatch(r"  1\. src/\S+\.cu:\d+ \(cudaMalloc, crashed\) it went crashed", lines[1])
    assert len(lines) < 200
    assert any(line.startswith("      in: engine::run at src/") for line in lines)
    assert not any("std::pair" in line for line in lines)
    assert "std::pair" in report(large_sweep, "--verbose").stdout


def test_an_allocation_comes_before_a_timing_event(report, large_sweep):
    large_sweep["trials"] = large_sweep["trials"][:2]
    for trial, function in zip(
        large_sweep["trials"], ["cudaEventCreate", "cudaMalloc"], strict=True
    ):
        trial.update(function=function, findings=[{"kind": "ignored", "message": function}])
    assert [line.split()[2] for line in errors(report(large_sweep))] == [
        "cudaMalloc",
        "cudaEventCreate",
    ]


def test_paths_are_relative_from_a_build_folder(product, sweep, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "a.json").write_text(json.dumps(sweep).replace("/src/solver/", f"{tmp_path}/src/"))
    result = product.gpufault("report", "../a.json", cwd=tmp_path / "build")
    assert errors(result)[0].startswith("../src/solver.c:27:5: ")


def test_output_shows_the_error_before_a_frameworks_summary(report, sweep):
    for trial in sweep["trials"]:
        trial["output"] = (
            "a_test.cpp:9: Failure\nout of memory\n" + "[ OK ] other\n" * 9 + "1 FAILED TEST"
        )
    text = report(sweep).stdout
    assert "output: | a_test.cpp:9: Failure\n          | out of memory\n" in text
    assert "| 1 FAILED TEST" in text


def test_the_judges_rule_and_advice_are_in_every_format(report, sweep):
    for trial in sweep["trials"]:
        for finding in trial["findings"]:
            finding.update(rule="the-rule", advice="the advice")
    for flags in [], *([f"--{name}", "-"] for name in ("json", "junit", "sarif", "html")):
        text = report(sweep, *flags).stdout
        assert "the-rule" in text and "the advice" in text, flags


def test_junit_names_outlast_an_edit_and_a_rebuild(report, sweep):
    def names(document):
        suite = ElementTree.fromstring(report(document, "--junit", "-").stdout)
        return {case.get("name"): [part.tag for part in case] for case in suite.iter("testcase")}

    before = names(sweep)
    sweep["trials"].reverse()
    for trial in sweep["trials"]:
        trial["spec"] = re.sub(r"site=\w+", "site=0123456789ab", trial["spec"])
        for frame in trial["stack"]:
            frame.update({key: frame[key] + 40 for key in ("line", "offset") if key in frame})
    assert names(sweep) == before


def test_sarif_has_the_path_to_the_fault_and_no_accepted_finding(report, sweep, samples):
    def results(*flags):
        return json.loads(report(sweep, "--sarif", "-", *flags).stdout)["runs"][0]["results"]

    steps = [
        step["location"] for step in results()[0]["codeFlows"][0]["threadFlows"][0]["locations"]
    ]
    assert [step["physicalLocation"]["region"]["startLine"] for step in steps][:2] == [35, 27]
    assert steps[1]["message"]["text"].startswith("cudaMemcpy returned")
    assert [result["level"] for result in results("--accepted", samples / "accepted-1.json")] == [
        "note"
    ]
