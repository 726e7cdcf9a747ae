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
