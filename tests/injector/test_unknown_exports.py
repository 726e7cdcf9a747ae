"""A function that the catalog lacks runs untouched, and the user is told when it is called."""

import os

import pytest

NOTICE = "is not in the catalog"

LIBRARY = """
#include <stdarg.h>
int curandGetVersion(int *version) { *version = 1; return 0; }
double curandNewer(int count, ...)
{
    double sum = 0;
    va_list terms;
    va_start(terms, count);
    while (count--) sum += va_arg(terms, int), sum += va_arg(terms, double);
    return sum;
}
int curandPrivate(int *version) { *version = 2; return 0; }
int curandOuter(int *version) { return curandPrivate(version) + 1; }
"""
CALLER = """
#include <stdio.h>
double curandNewer(int, ...);
int curandOuter(int *);
int main(void)
{
    for (int round = 0; round < 2; round++)
        printf("%g ", curandNewer(7, 1, .5, 2, .5, 3, .5, 4, .5, 5, .5, 6, .5, 7, .25));
    printf("%d", curandOuter(&(int){0}));
}
"""
RUNTIME_CALLER = """
#include <stdio.h>
int cudaMemGetInfo(size_t *, size_t *);
int cudaOwnHelper(void) { return puts("own"); }
int main(void) { size_t bytes; cudaOwnHelper(); return !cudaMemGetInfo(&bytes, &bytes); }
"""


def test_arguments_arrive_and_each_of_the_program_s_calls_is_said_once(product, tmp_path):
    library = tmp_path / "libcurand.so.99"
    flags = ["-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library]
    product.start("cc", "-xc", "-", *flags, input=LIBRARY, check=True)
    flags = ["-xnone", library, f"-Wl,-rpath,{tmp_path}"]
    product.start("cc", "-xc", "-", *flags, input=CALLER, cwd=tmp_path, check=True)
    result = product.gpufault("run", "--device=gpu", tmp_path / "a.out")
    assert result.stdout == "31.25 31.25 1"
    said = [line.split()[1] for line in result.stderr.splitlines() if NOTICE in line]
    assert said == ["curandNewer", "curandOuter"]
    preload = f"{os.environ.get('LD_PRELOAD', '')} {product.injector}"
    unasked = product.start(tmp_path / "a.out", env={"LD_PRELOAD": preload})
    assert (unasked.stdout, unasked.stderr) == (result.stdout, "")


@pytest.mark.parametrize("flags", [[], ["-s"]], ids=["static", "stripped"])
def test_new_runtime_call_does_not_fail_silently_on_the_simulated_device(product, tmp_path, flags):
    program = tmp_path / "a.out"
    archive = product.setting("CUDA_cudart_static_LIBRARY")
    flags = ["-xnone", archive, "-o", program, *flags]
    product.start("cc", "-xc", "-", *flags, input=RUNTIME_CALLER, check=True)
    assert NOTICE not in product.gpufault("run", "--device=sim", program).stderr
    program.write_bytes(program.read_bytes().replace(b"cudaMemGetInfo", b"cudaMemGetNews"))
    result = product.gpufault("run", "--device=sim", program)
    (line,) = (line for line in result.stderr.splitlines() if NOTICE in line)
    assert "cudaMemGetNews" in line
    assert "the simulated device does not model it" in line
