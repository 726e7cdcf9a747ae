"""Stripping hides nothing in runtimes that are older or newer than the catalog's either."""

import re

import pytest

PROGRAM = """
#include <stdio.h>
int cudaMalloc(void **, size_t), cudaMemset(void *, int, size_t), cudaDeviceReset(void);
int main(void)
{
    void *memory;
    printf("%d ", cudaMalloc(&memory, 8));
    printf("%d ", cudaMemset(memory, 0, 8));
    printf("%d", cudaDeviceReset());
}
"""


@pytest.mark.parametrize("version", ["12.4", "13.2", "toolkit"])
def test_stripped_runtime_has_every_entry_point_but_one(product, tmp_path, version):
    archives = list(product.build.glob(f"runtimes/{version}/**/libcudart_static.a"))
    if version == "toolkit":
        archives = [product.setting("CUDA_cudart_static_LIBRARY")]
    if not archives:
        pytest.skip("scripts/test gets this runtime")
    (tmp_path / "main.c").write_text(PROGRAM)
    counts = []
    for flags in ["-g"], ["-s"], ["-s", "-no-pie"]:
        product.start("cc", "main.c", archives[0], "-lrt", *flags, cwd=tmp_path, check=True)
        doctor = product.gpufault("doctor", tmp_path / "a.out").stdout
        counts += map(int, re.findall(r"(\d+) entry points", doctor))
        spec = "--spec=cudaMemset:1:3,cudaDeviceReset:1:4"
        assert product.gpufault("run", "--device=sim", spec, tmp_path / "a.out").stdout == "0 3 4"
    assert counts == [counts[0], counts[0] - 1, counts[0] - 1]
