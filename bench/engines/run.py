#!/usr/bin/env python3
"""Times whole sweeps of one command with each engine, and checks that their verdicts agree."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path


def sweep(gpufault: Path, engine: str, jobs: int, words: list[str]) -> tuple[float, dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        flags = [f"--engine={engine}", f"-j{jobs}", f"--json={path}"]
        start = time.perf_counter()
        result = subprocess.run([gpufault, "sweep", *flags, *words], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if not path.exists():
            raise SystemExit(result.stderr)
        trials = json.loads(path.read_text())["trials"]
    forked = sum(trial["engine"] == "fork" for trial in trials)
    print(f"{engine:8} -j{jobs:<3} {seconds:8.2f} s  {len(trials)} trials, {forked} forked", end="")
    return seconds, {trial["spec"]: trial["verdict"] for trial in trials}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2], help="each -j to try")
    parser.add_argument("words", nargs="+", help="after --, the sweep's flags and command")
    arguments = parser.parse_args()

    first: tuple[float, dict[str, str]] | None = None
    for engine in ("restart", "auto"):
        for jobs in arguments.jobs:
            seconds, verdicts = sweep(
                arguments.build / "bin/gpufault", engine, jobs, arguments.words
            )
            first = first or (seconds, verdicts)
            agreement = "" if verdicts == first[1] else "  OTHER VERDICTS"
            print(f"  {first[0] / seconds:6.1f}x{agreement}", flush=True)


if __name__ == "__main__":
    main()
