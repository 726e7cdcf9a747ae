"""Writing the JSON of a large sweep takes little memory beside the sweep's own."""

import json
import sys

import pytest

# A child starts with its parent's peak, so a small parent must start it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def program_of_3000_sites():
    text = "#include <cuda_runtime_api.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    text += 'void f0(void) { if (cudaStreamSynchronize(0)) exit(puts("failed")); }\n'
    for level, calls in enumerate([1, 1, 10, 10, 30]):
        text += f"void f{level + 1}(void) {{\n" + f"f{level}();\n" * calls + "}\n"
    return text + "int main(void) { f5(); }\n"


def test_json_at_most_doubles_the_memory(product, compile_c, tmp_path):
    if product.setting("GPUFAULT_SANITIZE"):
        pytest.skip("a sanitizer keeps freed memory")
    (tmp_path / "many.c").write_text(program_of_3000_sites())
    program = compile_c(tmp_path / "many.c", tmp_path / "many", "-g")

    def peak_kib(*flags):
        command = ["sweep", "--device=sim", "--quick", "--shard=1/8", *flags, "--", program]
        result = product.start(sys.executable, "-S", "-c", MEASURE, product.command, *command)
        return int(result.stdout)

    without, with_json = peak_kib(), peak_kib("--json", tmp_path / "a.json")
    assert len(json.loads((tmp_path / "a.json").read_text())["sites"]) == 3000
    assert with_json <= 2 * without
