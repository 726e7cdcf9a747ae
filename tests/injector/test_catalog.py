"""Every function of the catalog that a real library has is intercepted, and fails as asked."""

import re
from pathlib import Path

import pytest

LIBRARIES = {
    "cudart": 400, "cublas": 550, "cublasLt": 35, "curand": 27, "nccl": 35, "cusparse": 400,
    "cusolver": 550, "cusolverMg": 15, "cufft": 50, "cudnn": 200, "nvrtc": 20,
}  # fmt: skip


def walk(product, program, *libraries):
    unlisted = product.start(product.program("walk_shared"), "--unlisted").stdout.split()
    if "stripped" in program:
        unlisted.remove("cudaGetExportTable")
    spec = ",".join(f"{selector}:*:12345" for selector in ["*", *unlisted])
    result = product.run(spec, program, *libraries, flags=["--allow-unfired"])
    assert result.returncode == 0, result.stderr
    assert "cannot intercept" not in result.stderr
    assert "not in the catalog" not in result.stderr
    missed = ["cudaGetExportTable"] if "stripped" in program else []
    assert re.findall(r"(\w+) WRONG", result.stdout) == missed
    return set(re.findall(r"(\w+) ok", result.stdout))


@pytest.mark.parametrize("toolkit", [0, 1], ids=["cuda13", "cuda12"])
@pytest.mark.parametrize("library", LIBRARIES)
def test_shared_library(product, library, toolkit):
    folder = product.program("toolkits.txt").read_text().split("\n")[toolkit]
    files = sorted(Path(folder).glob(f"lib{library}.so.*")) if folder else []
    if not files:
        pytest.skip("the toolkit has no such library")
    assert len(walk(product, "walk_shared", files[0])) >= LIBRARIES[library]


def test_driver(product):
    assert len(walk(product, "walk_shared", "libcuda.so.1")) >= 600


@pytest.mark.parametrize("program", ["static", "stripped", "cuda12_static", "cuda12_stripped"])
def test_static_runtime(product, program):
    if not product.program(f"walk_{program}").exists():
        pytest.skip("configure with -DGPUFAULT_CUDA12=FOLDER")
    assert len(walk(product, f"walk_{program}")) >= LIBRARIES["cudart"]


def test_the_one_function_that_stripping_hides_is_refused(product):
    result = product.run("cudaGetExportTable", "walk_stripped")
    assert (result.returncode, result.stdout) == (125, "")
    assert "cannot intercept cudaGetExportTable" in result.stderr
