"""Compares the time and the bytes of one check with those of the macros that people write.

Usage: python3 bench/check/compare.py [--build build] [--cuda /usr/local/cuda] [--cc gcc]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FORMS = ["PLAIN_IF", "PRINTF_EXIT", "GF_CHECK", "GF_CHECK_EXIT", "GF_CHECK_LOG"]
CHECKS_PER_FUNCTION = 8  # timer.c says the same


def output_of(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def source(form: str, functions: int) -> str:
    """Functions of checks, each check on its own line and with its own call."""
    lines = ['#include "forms.h"']
    for function in range(functions):
        first = function * CHECKS_PER_FUNCTION
        lines.append(f"__attribute__((aligned(ALIGNMENT))) void run_{form}_{function}(void) {{")
        lines += [f"{form}(succeed({first + each}));" for each in range(CHECKS_PER_FUNCTION)]
        lines.append("}")
    return "\n".join(lines)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        includes = [HERE, HERE.parent.parent / "include", options.cuda / "include"]
        self.compiler = [options.cc, "-O2", *(f"-I{path}" for path in includes)]
        archive = next(options.build.glob("lib*/**/libgpufault_check.a"))
        self.libraries = [archive, f"-L{options.cuda}/lib64", "-lcudart_static"]
        self.folder = folder

    def build(self, text: str, *flags: object) -> Path:
        (self.folder / "checks.c").write_text(text)
        built = self.folder / "built"
        output_of(*self.compiler, self.folder / "checks.c", *flags, "-o", built)
        return built

    def sizes(self, form: str, functions: int) -> tuple[int, int]:
        """The bytes of code in a shared library, and of all that is loaded."""
        library = self.build(source(form, functions), "-DALIGNMENT=1", "-shared", "-fPIC")
        rows = [line.split() for line in output_of("size", "-A", library).splitlines()]
        sizes = {row[0]: int(row[1]) for row in rows if row and row[0].startswith(".")}
        return sizes[".text"], sum(sizes.values())

    def bytes_per_call(self, form: str) -> tuple[float, float]:
        """The growth from 200 calls to 1,000, which leaves out what a file pays once."""
        small, large = self.sizes(form, 25), self.sizes(form, 125)
        calls = 100 * CHECKS_PER_FUNCTION
        return (large[0] - small[0]) / calls, (large[1] - small[1]) / calls

    def nanoseconds(self) -> dict[str, float]:
        text = "\n".join(source(form, 1) for form in FORMS)
        listed = "-DFORMS=" + " ".join(f"FORM({form})" for form in FORMS)
        timer = self.build(text, "-DALIGNMENT=64", listed, HERE / "timer.c", *self.libraries)
        return dict(zip(FORMS, map(float, output_of(timer).split()), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--cuda", type=Path, default=Path("/usr/local/cuda"))
    parser.add_argument("--cc", default="gcc")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(parser.parse_args(), Path(folder))
        times = bench.nanoseconds()
        bare_code, bare_total = bench.bytes_per_call("UNCHECKED")
        sizes = {form: bench.bytes_per_call(form) for form in FORMS}

    print("form           ns/call  vs plain if  code bytes  vs printf  with data")
    for form, (code, total) in sizes.items():
        share = (code - bare_code) / (sizes["PRINTF_EXIT"][0] - bare_code)
        print(
            f"{form:14} {times[form]:7.2f} {times[form] / times['PLAIN_IF']:12.2f}"
            f" {code - bare_code:11.1f} {share:10.2f} {total - bare_total:10.1f}"
        )


if __name__ == "__main__":
    main()
