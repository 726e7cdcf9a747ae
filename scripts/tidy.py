#!/usr/bin/env python3
"""Runs clang-tidy on each C, C++ and CUDA file of the project, or on those that are named."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# clang may not know the newest toolkit, so it reads only the host's side.
CUDA_FLAGS = ["-xcuda", "--cuda-host-only", "-nocudalib", "-std=c++20", "-Wno-unknown-cuda-version"]


def search_flags(words: list[str]) -> list[str]:
    """The part of a compiler's command that says what is included and defined."""
    flags = [word for word in words if word.startswith(("-I", "-D", "-U", "-isystem="))]
    flags = [flag.replace("-isystem=", "-isystem") for flag in flags]
    return flags + [
        f"-isystem{words[at + 1]}" for at, word in enumerate(words) if word == "-isystem"
    ]


def tidy(file: Path, flags: list[str]) -> str:
    language = {".c": ["-std=gnu23"], ".cpp": ["-std=gnu++23"], ".cu": CUDA_FLAGS}[file.suffix]
    command = ["clang-tidy-22", "--quiet", str(file), "--", *language, *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    return (result.stdout or result.stderr) if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("files", nargs="*", default=["*.c", "*.cpp", "*.cu"])
    arguments = parser.parse_args()

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}
    cache = (arguments.build / "CMakeCache.txt").read_text()
    toolkit = Path(cache.split("GPUFAULT_TOOLKIT:INTERNAL=")[1].splitlines()[0])
    headers = toolkit / "include"
    common = [f"-isystem{headers}", f"-isystem{headers}/cccl", f"-I{ROOT}/include"]
    common += [f"-isystem{sysconfig.get_path('include')}"]
    listed = subprocess.check_output(["git", "ls-files", *arguments.files], cwd=ROOT, text=True)
    files = [ROOT / name for name in listed.split() if name.endswith((".c", ".cpp", ".cu"))]

    def check(file: Path) -> str:
        cuda = [f"--cuda-path={toolkit}"] if file.suffix == ".cu" else []
        return tidy(file, search_flags(commands.get(file, [])) + common + cuda)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        complaints = list(filter(None, pool.map(check, files)))
    print(
        *complaints, f"clang-tidy: {len(complaints)} of {len(files)} files have problems", sep="\n"
    )
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
