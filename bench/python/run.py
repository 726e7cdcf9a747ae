"""Times a default sweep of a PyTorch script against plain runs, and what Python's frames cost.

Usage: python bench/python/run.py BUILD_FOLDER [FLAG_FOR_SWEEP...]
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
GPUFAULT = Path(sys.argv[1], "bin/gpufault")
TRAIN: list[str | Path] = [sys.executable, ROOT / "examples/18_pytorch/train.py"]
STEP = ROOT / "bench/calls/training_step.py"
ROUNDS = 9


def processor_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*words: str | Path) -> tuple[float, float, str]:
    """Seconds on the clock and on the processors, and the output."""
    started, used = time.monotonic(), processor_s()
    ran = subprocess.run([GPUFAULT, *words], capture_output=True, text=True, check=False)
    if ran.returncode:
        sys.exit(ran.stdout + ran.stderr)
    return time.monotonic() - started, processor_s() - used, ran.stdout


def step_us(frames: str) -> float:
    """A rule for a site that does not exist makes the injector find the site of every call."""
    variables = {
        "FAULT_PYTHON": frames,
        "FAULT_SPEC": "*:*:site=1",
        "PYTORCH_CUDA_ALLOC_CONF": "backend:native",
    }
    # Both sides run the backward pass on the calling thread, as the agent would.
    start = "import runpy, sys, torch; torch.autograd.set_multithreading_enabled(False); "
    command: list[str | Path] = [sys.executable, "-c", start + "runpy.run_path(sys.argv[1])", STEP]
    ran = subprocess.run(
        [GPUFAULT, "run", "--", *command],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    return float(ran.stdout)


plain = min(timed("run", "--", *TRAIN) for _ in range(2))
swept = timed("sweep", *sys.argv[2:], "--", *TRAIN)
print(swept[2].strip())
for kind, one, whole in zip(["clock", "processor"], plain[:2], swept[:2], strict=True):
    print(f"{kind}: a run {one:.1f} s, the sweep {whole:.1f} s, which is {whole / one:.1f} runs")

steps = [(step_us("off"), step_us("on")) for _ in range(ROUNDS)]
without, with_frames = map(statistics.median, zip(*steps, strict=True))
print(f"a step: {without:.0f} us without Python's frames, {with_frames:.0f} us with them", steps)
