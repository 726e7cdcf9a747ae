#!/usr/bin/env python3
"""Shows what the injector adds to a call and to start-up, beside its peers, in one run."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

Environment = dict[str, str]

PEER_IS_MISSING = 77
NEVER = 999999999999
CHAOS = "@alloc:0.0000001%,@launch:0.0000001%,@copy:0.0000001%"


def output(command: list[str], variables: Environment) -> str:
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if result.returncode not in (0, PEER_IS_MISSING):
        raise SystemExit(f"{' '.join(command)} failed: {result.stderr}")
    return result.stdout


def compare(
    title: str, unit: str, cases: dict[str, tuple[list[str], Environment]], turns: int = 3
) -> None:
    """Each command prints one figure. The cases take turns, and each keeps its best."""
    figures: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(turns):
        for name, (command, variables) in cases.items():
            figures[name] += map(float, re.findall(r"^[0-9.]+$", output(command, variables), re.M))
    bare = min(next(iter(figures.values())))
    print(f"\n{title}")
    for name, values in figures.items():
        if values:
            best = min(values)
            print(f"  {name:44}{best:10.1f} {unit} {best - bare:+9.1f} {best / bare:8.3f}x")


def calls(program: str, work: str, function: str, loaded: Environment, peer: Environment) -> None:
    def case(spec: str, suffix: str = "") -> tuple[list[str], Environment]:
        command = [program, work + suffix, str(threads), "100000"]
        return command, loaded | {"FAULT_SPEC": spec} if spec else {}

    for threads in (1, 16) if work == "version" else (1,):
        cases = {
            "bare": case(""),
            "gpufault, rule on another function": case(f"cudaMalloc:{NEVER}"),
            "gpufault, rule that does not fire": case(f"{function}:{NEVER}"),
            "gpufault, random rule": case(f"{function}:0.00000001%"),
            "gpufault, random rule that fires": case(f"{function}:0.01%:delay=1ns"),
            "gpufault, two rules": case(f"{function}:{NEVER},{function}:{NEVER}9"),
            "gpufault, filter that fails": case(f"{function}:device=7"),
            "gpufault, filter that passes": case(f"{function}:{NEVER}:device=0"),
            "gpufault, filter on the stack": case(f"{function}:{NEVER}:in=*"),
            "libfiu's check": case("", "+libfiu"),
        }
        if peer:
            cases["CUPTI injector, rule that does not fire"] = (case("")[0], peer)
        compare(f"{function} from {threads} thread(s)", "ns", cases, 3 if work == "version" else 1)


def start_up(command: list[str], loaded: Environment, runs: int) -> None:
    times_ms: list[list[float]] = [[], []]
    peaks_mib = [0.0, 0.0]
    for _ in range(runs):
        for index, variables in enumerate(({}, loaded | {"FAULT_SPEC": "cudaMalloc:99999"})):
            start = time.perf_counter()
            with subprocess.Popen(
                command, env=os.environ | variables, stderr=subprocess.DEVNULL
            ) as child:
                peaks_mib[index] = os.wait4(child.pid, 0)[2].ru_maxrss / 1024
            times_ms[index].append((time.perf_counter() - start) * 1000)
    bare, injected = map(statistics.median, times_ms)
    print(
        f"\n{' '.join(command)}\n  bare {bare:.2f} ms, with the injector {injected - bare:+.2f} ms "
        f"({injected / bare:.3f}x), peak memory {peaks_mib[1] - peaks_mib[0]:+.1f} MiB"
    )


def cupti_peer(library: Path, folder: str) -> Environment:
    rule = {"percent": 0, "injectionType": 2, "substituteReturnCode": 2, "interceptionCount": 1}
    settings = Path(folder, "faults.json")
    settings.write_text(json.dumps({"logLevel": 6, "cudaRuntimeFaults": {"cudaGetDevice": rule}}))
    return {"CUDA_INJECTION64_PATH": str(library), "FAULT_INJECTOR_CONFIG_PATH": str(settings)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--gpu", action="store_true", help="add what needs a GPU")
    parser.add_argument("--torch", action="store_true", help="add what needs PyTorch")
    parser.add_argument("--cupti-injector", type=Path, help="NVIDIA's libcufaultinj.so")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    program = str(build / "tests/bin/bench_calls")
    loaded = {"LD_PRELOAD": str(next(build.glob("lib*/libgpufault.so"))), "FAULT_DEVICE": "gpu"}
    chaos = loaded | {"FAULT_SPEC": CHAOS}

    start_up(["true"], loaded, 300)
    calls(program, "version", "curandGetVersion", loaded, {})
    if arguments.gpu:
        with tempfile.TemporaryDirectory() as folder:
            library = arguments.cupti_injector
            calls(
                program,
                "device",
                "cudaGetDevice",
                loaded,
                cupti_peer(library, folder) if library else {},
            )
        launch = [program, "launch", "1", "5000"]
        compare("a kernel launch", "ns", {"bare": (launch, {}), "chaos rules": (launch, chaos)}, 7)
    if arguments.torch:
        start_up([sys.executable, "-c", "import torch"], loaded, 5)
        step = [sys.executable, str(Path(__file__).with_name("training_step.py"))]
        compare("a training step", "us", {"bare": (step, {}), "chaos rules": (step, chaos)})


if __name__ == "__main__":
    main()
