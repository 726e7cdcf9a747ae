"""Runs the commands that the docs show, among the examples' programs and sources.

In a `console` block, the lines under a `$ command` must be printed in that order, each as part of
a line and with ... for any text. `$ echo $?` shows the last status. In an `sh` block, each line
must exit 0 or 1. A block after `<!-- file: NAME -->` is written to that file.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n+)?```(\w*)\n(.*?)^```", re.M | re.S)

# .ci/run is what calls this test, and the demo has a test of its own.
NOT_RUN = ("scripts/", "bench/")


def commands_in(kind, block):
    """Yields each command, and the lines that are shown under it."""
    joined = block.replace("\\\n", "")
    parts = {"console": re.split(r"^\$ ", joined, flags=re.M), "sh": joined.splitlines()}
    for part in parts.get(kind, []):
        if part.strip() and not part.startswith(NOT_RUN):
            command, *shown = part.splitlines()
            yield command, list(filter(None, shown))


def has_commands(page):
    return any(any(commands_in(*block)) for _, *block in BLOCK.findall(page.read_text()))


def first_missing(shown, printed):
    rest = iter(printed.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, line.split("...")))
        if line.strip() != "..." and not any(re.search(pattern, each) for each in rest):
            return line
    return None


@pytest.fixture
def folder(product, tmp_path):
    for file in product.build.glob("examples/*/*"):
        if file.is_file() and os.access(file, os.X_OK):
            (tmp_path / file.name).symlink_to(file)
    for file in ROOT.glob("examples/[0-9]*/*.*"):
        if file.name != "CMakeLists.txt" and not (tmp_path / file.name).exists():
            shutil.copy(file, tmp_path)
    (tmp_path / "CTestTestfile.cmake").write_text(f'subdirs("{product.build}/examples")')
    return tmp_path


@pytest.mark.parametrize("page", list(filter(has_commands, PAGES)), ids=lambda page: page.stem)
def test_commands_work_as_shown(product, folder, page):
    path = {"PATH": f"{product.command.parent}:{os.environ['PATH']}"}
    status = 0
    for name, kind, block in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(block)
            continue
        for command, shown in commands_in(kind, block):
            assert "--budget" not in command, "what a budget leaves out depends on the machine"
            script = f"exec 2>&1; (exit {status}); {command}"
            result = product.start(
                "bash", "-c", script, cwd=folder, env=path, stdin=subprocess.DEVNULL
            )
            status, problem = result.returncode, f"$ {command}\n{result.stdout}"
            assert shown or status in (0, 1) or "$ echo $?" in block, problem
            assert first_missing(shown, result.stdout) is None, problem
            assert command != "echo $?" or result.stdout.split() == shown, problem


def test_shown_lines_must_come_in_order():
    assert first_missing(["b ... d", "...", "e"], "a\nb c d\ne") is None
    assert first_missing(["e", "b"], "a\nb c d\ne") == "b"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


def test_demo(product):
    if product.build != ROOT / "build":
        pytest.skip("the demo builds under build/")
    result = product.start(ROOT / "scripts/demo", timeout=800)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "cudaMalloc(&sum, bytes): out of memory" in result.stdout
    assert "[leak]" in result.stdout
