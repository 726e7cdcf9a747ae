"""Each entry of the migration guide in docs/check-macros.md, as its user sees it end."""

import re
import signal

import pytest

HERE = r"\S*migration.cpp:\d+: \w+: "
NO_MEMORY = r" failed with cudaErrorMemoryAllocation \(runtime 2\): out of memory"
MALLOC = HERE + r"cudaMalloc\(&memory, 256\)" + NO_MEMORY
BLAS = HERE + r"cublasCreate\(&blas\) failed with CUBLAS_STATUS_ALLOC_FAILED \(cublas 3\): .+"
WITH_CONTEXT = MALLOC + r" \[rank 2, communicator 0xbeef, tp\]"


@pytest.mark.parametrize(
    ("program", "entry", "status", "report", "output"),
    [
        ("migration", "marian", -signal.SIGABRT, BLAS, ""),
        ("migration_ndebug", "marian", -signal.SIGABRT, BLAS, ""),
        ("migration", "marian-function", -signal.SIGABRT, "tensor.cu:42: grow: allocate.*", ""),
        ("migration", "dft-fe", 1, MALLOC, ""),
        ("migration", "dft-fe-blas", 0, BLAS, "carried on"),
        ("migration", "openjij", 0, MALLOC, "carried on"),
        ("migration_ndebug", "openjij", 0, "", "carried on"),
        ("migration", "ctran", 0, WITH_CONTEXT, "caught " + WITH_CONTEXT),
        ("migration", "ctran-short", 0, MALLOC, "caught " + MALLOC),
        ("migration", "cucollections", 0, MALLOC, "out of memory: 1; carried on"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_entry_ends_as_the_guide_says(product, program, entry, status, report, output):
    ran = product.run("cublasCreate:oom" if report is BLAS else "cudaMalloc:oom", program, entry)
    own_lines = [line for line in ran.stderr.splitlines() if not line.startswith("gpufault:")]
    assert ran.returncode == status, ran.stderr
    assert re.fullmatch(report, "\n".join(own_lines))
    assert re.fullmatch(output, ran.stdout)
