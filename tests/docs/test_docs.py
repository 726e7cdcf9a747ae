"""Runs the commands of each sh and console block in the docs, among the examples' programs.

A console block's other lines must be among what its command prints, with ... for any text.
"""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# .ci/run is what calls this test, and the demo has a test of its own.
NOT_RUN = ("scripts/", "bench/")


def commands_in(page):
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        joined = block.replace("\\\n", "")
        for part in (
            re.split(r"^\$ ", joined, flags=re.M) if kind == "console" else joined.splitlines()
        ):
            if part.strip() and not part.startswith(NOT_RUN):
                command, *shown = part.splitlines()
                yield command, list(filter(None, shown))


@pytest.fixture
def folder(product, tmp_path):
    for file in product.build.glob("examples/*/*"):
        if file.is_file() and os.access(file, os.X_OK):
            (tmp_path / file.name).symlink_to(file)
    (tmp_path / "CTestTestfile.cmake").write_text(f'subdirs("{product.build}/examples")')
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands_in(page))], ids=lambda page: page.stem
)
def test_commands_work_as_shown(product, folder, page):
    path = {"PATH": f"{product.command.parent}:{os.environ['PATH']}"}
    for command, shown in commands_in(page):
        # A page may ask for a long search, which a test cannot wait for.
        result = product.start(
            "bash",
            "-c",
            re.sub(r"(chaos.*)--budget \d+m", r"\1--runs 50", command),
            cwd=folder,
            env=path,
        )
        printed = result.stdout + result.stderr
        assert shown or result.returncode in (0, 1), f"{command}\n{printed}"
        for line in shown:
            assert re.search(".*".join(map(re.escape, line.split("..."))), printed), (
                f"{line}\n{printed}"
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_demo(product):
    if product.build != ROOT / "build":
        pytest.skip("the demo builds under build/")
    result = product.start(ROOT / "scripts/demo", timeout=800)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "cudaMalloc(&sum, bytes): out of memory" in result.stdout
    assert "[leak]" in result.stdout
