"""Every GPU call in a program's own code is listed, reached or not."""

import json
import re
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent.resolve()


def marked_lines():
    return {
        (str(file), number): mark[1]
        for file in HERE.glob("shapes*.cu")
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (mark := re.search(r"; +// ([a-z-]+)$", line))
    }


@pytest.fixture(scope="module")
def swept(product, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coverage")
    flags = ["--quick", "--json", folder / "all.json", "--write-accepted", folder / "known.json"]
    product.gpufault("sweep", *flags, "--", product.program("report_static"))
    return folder


@pytest.mark.parametrize("build", ["static", "shared", "no_plt"])
def test_each_line_has_the_state_that_its_comment_names(product, build):
    result = product.gpufault(
        "sweep", "--json", "-", "--", product.program(f"report_{build}"), cwd=HERE
    )
    coverage = json.loads(result.stdout)["coverage"]
    assert {
        (line["file"], line["line"]): line["state"] for line in coverage["lines"]
    } == marked_lines()
    assert (coverage["tested"], coverage["total"], coverage["percent"]) == (8, 15, 53.3)
    assert "8 of 15 lines with GPU calls tested (53.3%): 1 with a finding, 7 clean" in result.stderr
    assert "never reached: shapes_library.cu:11, 12" in result.stderr


def test_verbose_shows_every_line(report, swept):
    text = report(swept / "all.json", "--verbose").stdout
    assert len(re.findall(r"^ +(clean|accepted|never reached)  \S+\.cu:\d+ ", text, re.M)) == 15


@pytest.mark.parametrize(
    ("percent", "status"),
    [
        ("0", 0),
        ("53.3", 0),
        (" 53,3 % ", 0),
        ("53.4%", 1),
        ("100", 1),
        ("101", 125),
        ("", 125),
        ("-1", 125),
        ("nan", 125),
    ],
)
def test_min_coverage_gates(report, swept, percent, status):
    result = report(swept / "all.json", f"--min-coverage={percent}", "--junit", "-")
    assert result.returncode == status
    assert ('<failure type="coverage"' in result.stdout) == (status == 1)


def test_min_coverage_does_not_pass_code_that_it_cannot_count(product, tmp_path):
    product.start("strip", "-g", product.program("report_shared"), "-o", tmp_path / "bare")
    result = product.gpufault(
        "sweep", "--only=cudaMalloc", "--min-coverage=0", "--", tmp_path / "bare"
    )
    assert result.returncode == 125
    assert "cannot count the GPU calls of bare; build it with -g" in result.stderr


def test_a_report_without_the_unreached_calls_claims_no_share(report, clean_sweep):
    result = report(clean_sweep, "--html", "-")
    assert "%</span>" not in result.stdout and "tested (" not in result.stderr
    assert report(clean_sweep, "--min-coverage=0").returncode == 125


def test_shards_add_up_to_the_whole(product, report, swept, tmp_path):
    for shard in 1, 2:
        flags = ["--quick", f"--shard={shard}/2", "--json", tmp_path / f"{shard}.json"]
        result = product.gpufault(
            "sweep", *flags, "--min-coverage=50", "--", product.program("report_static")
        )
        assert "coverage too low" not in result.stdout
    merged = report("1.json", "2.json", "--accepted", swept / "known.json", "--json", "-")
    assert (
        json.loads(merged.stdout)["coverage"]
        == json.loads((swept / "all.json").read_text())["coverage"]
    )


def test_lcov_has_the_same_lines(product, report, swept, tmp_path):
    report(swept / "all.json", "--lcov", "gpu.info")
    hits = {
        (file, int(line)): count != "0"
        for file, body in re.findall(
            r"SF:(.*?)\n(.*?)end_of_record", (tmp_path / "gpu.info").read_text(), re.S
        )
        for line, count in re.findall(r"DA:(\d+),(\d+)", body)
    }
    assert hits == {place: state != "never-reached" for place, state in marked_lines().items()}
    if not shutil.which("genhtml"):
        pytest.skip("the rest needs lcov's genhtml")
    assert "(8 of 15 lines)" in product.start("genhtml", "gpu.info", cwd=tmp_path).stdout
