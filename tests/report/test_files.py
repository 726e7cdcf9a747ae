"""Merging shards, and reading and writing files."""

import json
import resource

import pytest


def shards(sweep, count):
    return [
        sweep | {"shard": index + 1, "shard_count": count, "trials": sweep["trials"][index::count]}
        for index in range(count)
    ]


@pytest.mark.parametrize("count", [1, 3, 10])
def test_merged_shards_say_what_the_whole_sweep_does(report, sweep, count):
    whole, merged = (
        json.loads(report(*parts, "--json", "-").stdout)
        for parts in ([sweep], shards(sweep, count))
    )
    for document in whole, merged:
        document["summary"]["causes"] = [cause["place"] for cause in document["summary"]["causes"]]
    assert (merged["summary"], merged["sites"]) == (whole["summary"], whole["sites"])
    assert (merged["shard"], merged["partial"]) == (0, False)


def test_a_missing_shard_never_passes(report, clean_sweep):
    first, _, third, _ = shards(clean_sweep, 4)
    result = report(first, third, "--json", "merged.json")
    assert result.returncode == 125
    assert "shards 2, 4 of 4 are missing" in result.stderr
    assert report("merged.json").returncode == 125


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shard": 1}, "shard 1 is repeated"),
        ({"plan": "another"}, "different plans"),
        ({"shard_count": 3}, "into 2 and 3 shards"),
        ({"shard": 3}, "no shard 3 of 2"),
        ({"device": "gpu"}, "different devices"),
    ],
)
def test_shards_that_do_not_belong_are_refused(report, clean_sweep, change, message):
    first, second = shards(clean_sweep, 2)
    result = report(first, second | change)
    assert result.returncode == 125
    assert message in result.stderr


def test_sweeps_of_different_commands_keep_their_own(report, sweep, clean_sweep):
    other = sweep | {"clean_runs": [{"command": ["./other"]}]}
    result = report(other, clean_sweep)
    assert (result.stdout.count("-- ./other"), result.stdout.count("-- ./solver")) == (3, 0)
    assert "is repeated" in report(sweep, sweep).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 1, "device": "sim", "trials": [{', "not a whole JSON report"),
        ('{"schema": 3}', "later release"),
        ("[]", 'no "schema"'),
        ('{"schema": 1, "device": "sim"}', '"trials" is missing'),
        ('{"schema": 1, "device": "sim", "trials": [3]}', 'an object, in item 1, in "trials"'),
        ("\x7fELF\0", "not UTF-8 text"),
    ],
)
def test_a_bad_file_is_explained(report, tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    result = report("bad.json")
    assert result.returncode == 125
    assert "bad.json" in result.stderr and message in result.stderr


def test_a_huge_file_is_refused(report, tmp_path):
    with open(tmp_path / "huge.json", "wb") as huge:
        huge.truncate(2 << 30)
    assert "limit of 1024 MiB" in report("huge.json").stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--html", "no/folder/a.html"], "cannot write no/folder/a.html"),
        (["--html", "."], "Is a directory"),
        (["--html", "a", "--junit", "./a"], "both be written"),
        (["--html", "input0.json"], "both read and written"),
        (["--html", "a", "--accepted", "a"], "would replace the accepted findings"),
    ],
)
def test_bad_paths_are_refused_before_any_work(report, sweep, tmp_path, flags, message):
    result = report(sweep, *flags)
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["input0.json"]


def test_a_forgotten_output_name_costs_no_shard(report, sweep, tmp_path):
    first, second = shards(sweep, 2)
    (tmp_path / "first.json").write_text(json.dumps(first))
    assert "holds a shard" in report("--json", "first.json", second).stderr


def test_a_failed_write_leaves_the_earlier_report(report, sweep, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "a.html").write_text("earlier")
    result = report(sweep, "--html", "a.html", preexec_fn=limit_file_size)
    assert result.returncode == 125
    assert "cannot write a.html" in result.stderr and "3 findings" in result.stdout
    assert (tmp_path / "a.html").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "input0.json"]


def test_links_and_permissions_are_kept(report, sweep, tmp_path):
    (tmp_path / "target").touch(mode=0o600)
    (tmp_path / "link").symlink_to("target")
    report(sweep, "--junit", "link")
    assert (tmp_path / "target").read_text().startswith("<?xml")
    assert (tmp_path / "target").stat().st_mode & 0o777 == 0o600
