"""What decides a verdict, what must not, and how users overrule it."""

import random
import re
import shutil
from pathlib import Path

import pytest

COPY = ["--quick", "--only", "cudaMemcpy"]
WAYS = {
    "report": ("reported", set()),
    "abort": ("aborted", set()),
    "silent": ("reported", {"silent"}),
    "leak": ("reported", {"leak"}),
    "quit": ("ignored", {"exit-zero"}),
    "wrong": ("ignored", {"changed-result"}),
    "fallback": ("recovered", set()),
    "mute": ("unproven", set()),
}
NAMES = ["solver", "python_solver", "cudaSolver", "python3", "test_gpu"]
FOLDERS = ["work", "openblas", "my project", "cuda", "python"]
MESSAGES = [
    "out of memory, and there is no CPU fallback",
    "falling back to the CPU",
    "*** CUDA error detected ***",
    "free(): test PASSED, ok",
    "Kopie fehlgeschlagen",
    "\u5185\u5b58\u4e0d\u8db3",
]


@pytest.fixture
def speaks(product):
    return product.program("sweep.speaks.O2.cudart")


def judged(result):
    [trial] = result.trials
    return trial["verdict"], result.kinds


@pytest.mark.parametrize("way", WAYS)
def test_names_words_ids_jobs_and_engines_change_no_verdict(sweep, speaks, tmp_path, way):
    choose = random.Random(way).choice
    for number in range(3):
        folder = tmp_path / str(number) / choose(FOLDERS)
        folder.mkdir(parents=True)
        program = shutil.copy(speaks, folder / choose(NAMES))
        flags = [*COPY, "-j", choose("14"), "--engine", ["fork", "restart"][number % 2]]
        words = [way, choose(MESSAGES), *choose([[], ["run"], ["session"]])]
        assert judged(sweep(program, *words, flags=flags, cwd=folder)) == WAYS[way], (flags, words)


def test_much_output_hides_no_silence(sweep, speaks):
    assert judged(sweep(speaks, "long", "", flags=COPY)) == WAYS["silent"]


def test_unproven_is_no_pass_and_says_what_to_do(sweep, speaks):
    result = sweep(speaks, "mute", "", flags=COPY)
    assert result.status == 125
    assert "--check" in result.text


@pytest.mark.parametrize(
    ("way", "flags", "expected"),
    [
        ("quit", ["--check", "true"], ("recovered", set())),
        ("wrong", ["--check", "grep -q 'sum 42'"], WAYS["wrong"]),
        ("fallback", ["--check", "grep -q 'sum 42'"], WAYS["fallback"]),
        ("wrong", ["--ignore-output", "^sum"], WAYS["mute"]),
        ("leak", ["--foreign", "programs/speaks.c"], WAYS["report"]),
        ("leak", ["--foreign", "sweep.speaks.*", "--own", "tests/sweep"], WAYS["report"]),
        ("abort", ["--never-exit", "sweep/programs"], ("aborted", {"forbidden-exit"})),
        ("abort", ["--never-exit", "elsewhere"], WAYS["abort"]),
        ("report", ["--never-exit", "sweep/programs"], WAYS["report"]),
    ],
)
def test_users_overrule(sweep, speaks, way, flags, expected):
    assert judged(sweep(speaks, way, "failed", flags=COPY + flags)) == expected


def test_a_forbidden_exit_is_found_at_its_line(product, sweep):
    program = product.program("sweep.exits_with_memory.O0.cudart")
    result = sweep(program, flags=["--quick", "--only=cudaMemset", "--never-exit", "work.h"])
    [(_, finding)] = result.findings
    frame = finding["locations"][0]["stack"][0]
    assert "exit(" in Path(frame["file"]).read_text().splitlines()[frame["line"] - 1]


def test_installed_code_is_the_users_when_they_say_so(product, sweep):
    program = product.program("sweep.noexcept_in_library.O2.cudart")
    sweep(program, flags=["--quick"]).assert_clean()
    [(_, finding)] = sweep(program, flags=["--quick", "--own", "noexcept_in_library.cpp"]).findings
    assert "reached thrust::deallocate, which is noexcept" in finding["message"]


def test_an_ignored_file_is_no_result(product, sweep, tmp_path):
    program = product.program("sweep.file_never_written.O2.cudart")
    assert "values.bin was not written" in sweep(program, flags=COPY, cwd=tmp_path).text
    result = sweep(program, flags=[*COPY, "--ignore-file", "*.bin"], cwd=tmp_path)
    assert result.trials
    assert "values.bin was not written" not in result.text


def test_a_check_that_refuses_the_clean_run_is_no_pass(sweep, speaks):
    assert sweep(speaks, "report", "failed", flags=[*COPY, "--check", "false"]).status == 125


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_a_dropped_result_is_one_finding_at_its_line(product, sweep, level):
    result = sweep(product.program(f"sweep.result_dropped.{level}.cudart"))
    assert len(result.findings) > result.report["summary"]["findings"] == 1
    assert re.search(r"result_dropped.c:21:.* error", result.text), result.text


def test_a_checker_that_only_prints_is_one_finding(product, sweep):
    result = sweep(product.program("sweep.print_only.O0.cudart"))
    assert len({trial["site"] for trial, _ in result.findings}) == 3
    assert result.report["summary"]["findings"] == 1


def test_a_deleter_that_throws_is_one_finding(product, sweep):
    result = sweep(product.program("sweep.throwing_deleter.O0.cudart"))
    assert len(result.findings) > result.report["summary"]["findings"] == 1


def test_kept_runs_are_judged_again_without_running(product, sweep, tmp_path):
    program = shutil.copy(product.program("sweep.file_never_written.O2.cudart"), tmp_path)
    command = ["sh", "-c", f"test ! -e replaying && exec {program}"]
    first = sweep(*command, flags=["--keep-runs", "runs"], cwd=tmp_path)
    (tmp_path / "replaying").touch()
    again = sweep(*command, flags=["--replay-runs", "runs"], cwd=tmp_path)
    assert first.kinds == again.kinds == {"exit-zero"}
    assert [trial["verdict"] for trial in first.trials] == [t["verdict"] for t in again.trials]


def test_the_docs_list_every_rule_in_order(product):
    rules = re.findall(
        r'{"([a-z-]+)", rule_', (product.source / "runner/judge/judge.c").read_text()
    )
    headings = re.findall(r"^### `([a-z-]+)`", (product.source / "docs/rules.md").read_text(), re.M)
    assert [heading for heading in headings if heading != "unconfirmed"] == rules
