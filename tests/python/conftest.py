"""Python runs in other processes, since the injector cannot be unloaded from this one.

The tests take the real GPU where there is one. GPUFAULT_TEST_PYTHONS lists more interpreters, with
':' between them, for the tests that need no package.
"""

import importlib.util
import os
import sys
import textwrap

import pytest

INTERPRETERS = [sys.executable, *filter(None, os.getenv("GPUFAULT_TEST_PYTHONS", "").split(":"))]

RUNTIME = """
import ctypes
cudart = ctypes.CDLL({path!r})

def allocate():
    if cudart.cudaMalloc(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(256)):
        raise MemoryError("no room")
"""


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(package): skip without this package")


@pytest.fixture(autouse=True)
def skip_without_packages(request):
    for marker in request.node.iter_markers("needs"):
        if not importlib.util.find_spec(marker.args[0]):
            pytest.skip(f"needs {marker.args[0]}")


@pytest.fixture(params=INTERPRETERS)
def interpreter(request):
    return request.param


@pytest.fixture
def write(tmp_path):
    def write_file(name, source):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"))
        return path

    return write_file


@pytest.fixture
def options(product, write, tmp_path):
    """For a process that can import gpufault, and `runtime` as if it were an installed package."""
    source = RUNTIME.format(path=product.setting("CUDA_cudart_LIBRARY"))
    packages = write("site-packages/runtime.py", source).parent
    variables = {
        "PYTHONPATH": f"{product.source}/python:{packages}",
        "PYTHONDONTWRITEBYTECODE": 1,
        "FAULT_LIBRARY": product.injector,
    }
    return {"env": variables, "cwd": tmp_path}


@pytest.fixture
def run_pytest(product, options):
    def run(*words):
        command = [sys.executable, "-m", "pytest", "-p", "gpufault.pytest_plugin", "-rA"]
        return product.start(*command, *words, **options)

    return run
