"""Tells, before anything is collected, whether a suite uses gpufault.

Without a GPU, importing gpufault makes frameworks see the simulated device. A suite that never
asked for that must go on skipping its GPU tests, although the wheel is installed.
"""

import contextlib
import fnmatch
import os
import re
from collections.abc import Iterator
from glob import iglob
from pathlib import Path

import pytest

USE = re.compile(rb"^\s*(import|from)\s+gpufault\b|\bgpu_faults\b|\bmark\.gpufault_", re.MULTILINE)


def _matches(name: str, globs: list[str]) -> bool:
    return any(fnmatch.fnmatch(name, glob) for glob in globs)


def _test_files(config: pytest.Config, start: Path) -> Iterator[Path]:
    yield start
    yield from (folder / "conftest.py" for folder in start.parents)
    wanted = [*config.getini("python_files"), "conftest.py"]
    for folder, folders, names in os.walk(start):
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
        folders[:] = [one for one in folders if not _matches(one, config.getini("norecursedirs"))]
        yield from (Path(folder, name) for name in names if _matches(name, wanted))


def _starts(config: pytest.Config) -> list[Path]:
    here = config.invocation_params.dir
    named = [here / word.partition("::")[0] for word in config.known_args_namespace.file_or_dir]
    if existing := [path for path in named if os.path.exists(path)]:
        return existing
    listed = config.getini("testpaths") if here == config.rootpath else []
    return [path for glob in listed for path in map(Path, iglob(glob, recursive=True))] or [here]


def uses_gpufault(config: pytest.Config) -> bool:
    for start in _starts(config):
        for path in _test_files(config, start):
            with contextlib.suppress(OSError):
                if path.suffix == ".py" and USE.search(path.read_bytes()):
                    return True
    return False
