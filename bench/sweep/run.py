#!/usr/bin/env python3
"""Shows what recording adds to a run, and what a sweep adds to its trials, in one run."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def seconds(command: list[str], variables: dict[str, str], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def recording(title: str, command: list[str], plain: dict[str, str], injector: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recorded = {"LD_PRELOAD": str(injector), "FAULT_DEVICE": "auto", "FAULT_RECORD": folder}
        plain_s, recorded_s = seconds(command, plain, 2), seconds(command, recorded, 2)
        size = max(path.stat().st_size for path in Path(folder).iterdir())
    print(
        f"{title:34} plain {plain_s:6.3f} s, recorded {recorded_s:6.3f} s "
        f"({recorded_s / plain_s:.2f}x), {size // 1024} KiB"
    )


def sweep(build: Path, bits: int, simulated: dict[str, str]) -> None:
    command = [str(build / "tests/bin/bench_sites"), str(bits), "1"]
    plain_ms = seconds(command, simulated, 5) * 1000
    sweeper = [str(build / "bin/gpufault"), "sweep", "--device=sim", "--engine=restart", "--jobs=1"]
    trial_ms = seconds([*sweeper, "--", *command], {}, 1) * 1000 / 2**bits
    print(
        f"{f'sweep of {2**bits} sites':34} plain {plain_ms:6.1f} ms, a trial {trial_ms:6.1f} ms "
        f"({trial_ms / plain_ms:.2f}x)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--gpu", action="store_true", help="time kernel launches on a GPU instead")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    injector = next(build.glob("lib*/libgpufault.so"))
    simulated = {"LD_PRELOAD": str(injector), "FAULT_DEVICE": "sim"}
    programs = build / "tests/bin"

    if arguments.gpu:
        launches = [str(programs / "bench_calls"), "launch", "1", "100000"]
        recording("700,000 checked launches", launches, {}, injector)
        return
    for bits, rounds in ((7, 80_000), (13, 1250)):
        command = [str(programs / "bench_sites"), str(bits), str(rounds)]
        recording(f"10 million calls from {2**bits} sites", command, simulated, injector)
    for bits in (3, 7, 10):
        sweep(build, bits, simulated)


if __name__ == "__main__":
    main()
