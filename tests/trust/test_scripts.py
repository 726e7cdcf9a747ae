"""The scripts get a CMake and a compiler that can build us, or say what is missing."""

import shutil

import pytest

OLD_COMPILER = """
need_packages() { :; }
old() { echo 12; }
CC=old
"""


def run_setup(product, code, **variables):
    script = f"source {product.source}/scripts/setup.sh\n{code}"
    return product.start(shutil.which("bash"), "-c", script, env=variables)


def test_an_old_compiler_is_named_in_one_line(product, tmp_path):
    without = "command() { return 1; }"
    result = run_setup(product, f"{OLD_COMPILER}{without}\nbuild={tmp_path}\nneed_build_tools")
    assert result.returncode == 1
    assert result.stderr.startswith("This needs GCC 16") and result.stderr.count("\n") == 1


@pytest.mark.parametrize(("version", "gets"), [("3.25.1", "cmake\n"), ("4.10.0", "")])
def test_an_old_cmake_is_replaced(product, version, gets):
    code = f"""
        need_packages() {{ :; }}
        need_python_packages() {{ echo "$@"; }}
        cmake() {{ echo cmake version {version}; }}
        need_build_tools
    """
    assert run_setup(product, code).stdout == gets
