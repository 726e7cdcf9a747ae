"""No files of the product depend on each other in a circle, unless a reason is stated here."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# The simulated device's contexts, streams, graphs and memory own one another, as CUDA's objects do,
# and ending one ends the others.
# A module of GPU code has its cubin and its initialisers read, and those readers use its symbols.
EXCUSED = re.compile(r"simulator/(state|cuda)/|ptx/(image/cubin|parse/initialiser)")


def includes_of(top):
    graph = {}
    for file in (ROOT / top).rglob("*.[ch]"):
        own = str(file.relative_to(ROOT).with_suffix(""))
        for name in re.findall(r'#include "(.*)\.h"', file.read_text()):
            if f"{top}/{name}" != own and not EXCUSED.match(own):
                graph.setdefault(own, set()).add(f"{top}/{name}")
    return graph


@pytest.mark.parametrize(
    "top", ["binary", "catalog", "protocol", "ptx", "simulator", "injector", "runner"]
)
def test_no_circle(top):
    graph = includes_of(top)
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)


def test_only_arch_names_the_processor():
    for file in [*ROOT.glob("injector/**/*.[ch]"), *ROOT.glob("runner/**/*.[ch]")]:
        assert "arch" in file.parts or not re.search(r"x86|REG_R", file.read_text()), file
