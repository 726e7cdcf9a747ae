"""Writes the samples that the executor's fuzzer starts from: ptx_samples.py NVCC FOLDER."""

import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "ptx"))
from driver import HEADER
from instructions import all_forms

TESTS = Path(sys.path[0])
nvcc, folder = sys.argv[1], Path(sys.argv[2])
for name, form in {form.name.partition(".")[0]: form for form in all_forms()}.items():
    (folder / name).write_text(HEADER + form.kernel())
for name, flags in {
    "language.ptx": ["-ptx", TESTS / "programs/language.cu"],
    "cubin": ["-cubin", TESTS / "programs/failures.cu"],
    "zstd": ["-fatbin", TESTS / "programs/failures.cu"],
    "lz4": ["-fatbin", "--compress-mode=speed", "-arch=compute_75", TESTS / "programs/failures.cu"],
}.items():
    subprocess.run([nvcc, *flags, "-o", folder / name], check=True)

# Only a module's first kernels are run, so each gets a module of its own.
start, *kernels = re.split(r"(?=\.visible \.entry)", (folder / "language.ptx").read_text())
for index, kernel in enumerate(kernels):
    (folder / f"kernel{index}").write_text(start + kernel)
