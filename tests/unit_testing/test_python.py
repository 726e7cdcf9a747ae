"""The Python module and its pytest plugin, against the CUDA runtime loaded with ctypes."""

import re
import shutil
import textwrap

import pytest

LOAD_RUNTIME = """
import ctypes, os
runtime = ctypes.CDLL(os.environ["CUDA_RUNTIME"])
memory = ctypes.c_void_p()

def allocate():
    return runtime.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(256))
"""
START = "import gpufault, pytest" + LOAD_RUNTIME
INJECT_ONCE = """
with gpufault.inject("cudaMalloc:1:oom"):
    assert allocate() == 2
assert allocate() == 0
"""


@pytest.fixture(autouse=True)
def cuda_runtime(product, monkeypatch):
    monkeypatch.setenv("CUDA_RUNTIME", product.setting("CUDA_cudart_LIBRARY"))


def passes(python, source, start=START, **options):
    ran = python(start + textwrap.dedent(source), **options)
    assert ran.returncode == 0, ran.stderr


def test_each_question_is_answered(python):
    source = """
        gpufault.arm("cudaMalloc:2:oom")
        with gpufault.paused():
            assert allocate() == 0
        assert (allocate(), gpufault.unfired(), gpufault.fired()) == (0, 1, 0)
        assert (allocate(), gpufault.unfired(), gpufault.fired()) == (2, 0, 1)
        [fault] = gpufault.faults()
        assert (fault.function, fault.call, fault.error) == ("cudaMalloc", 2, 2)
        assert fault.error_name == "cudaErrorMemoryAllocation" and fault.site and fault.where
        assert gpufault.last_error() == 2
        assert ["256 bytes" in text for text in gpufault.live_resources()] == [True, True]
        gpufault.reset()
        assert (allocate(), gpufault.calls("@alloc"), gpufault.faults()) == (0, 1, [])
        with pytest.raises(gpufault.SpecError, match="cudaMaloc"):
            gpufault.calls("cudaMaloc")
    """
    passes(python, source)


@pytest.mark.parametrize(
    ("arguments", "body", "error"),
    [
        ("'cudaMalloc:2'", "allocate()", "VerificationError: rule cudaMalloc:2 never fired"),
        ("'cudaMalloc'", "raise MemoryError", "VerificationError: rule cudaMalloc never fired"),
        ("'cudaMalloc'", "allocate(); raise MemoryError", "MemoryError"),
        ("'cudaMaloc'", "pass", "SpecError"),
        ("'cudaMalloc:2', Check.NO_LEAKS", "allocate()", "VerificationError: leaked"),
        ("'cudaMalloc', Check.LAST_ERROR", "allocate()", "last-error slot"),
        ("'cudaMalloc'", "allocate(); inject('cudaFree').__enter__()", "does not nest"),
    ],
)
def test_context_manager_raises_and_leaves_no_rule(python, arguments, body, error):
    source = f"""
        from gpufault import Check, inject
        with pytest.raises(Exception) as raised, inject({arguments}):
            {body}
        assert {error!r} in raised.exconly(), raised.exconly()
    """
    passes(python, textwrap.dedent(source) + INJECT_ONCE)


def test_for_each_fault_fails_each_call_and_needs_one(python):
    source = """
        rounds = []
        gpufault.for_each_fault("@alloc:oom", lambda: rounds.append((allocate(), allocate())))
        assert rounds == [(2, 0), (0, 2), (0, 0)]
        with pytest.raises(gpufault.VerificationError, match="test_script.py.*never fired"):
            gpufault.for_each_fault("@launch", allocate)
    """
    passes(python, source)


def test_fixture_fails_the_test_whose_rule_never_fired(python):
    source = """
        def test_unfired(gpu_faults):
            gpu_faults.arm("cudaMalloc:2")
            allocate()

        def test_lost_context(gpu_faults):
            gpu_faults.arm("cudaMalloc:*:fatal")
            assert allocate() == 700

        def test_skipped(gpu_faults):
            gpu_faults.arm("cudaMalloc")
            pytest.skip()

        def test_later():
            assert allocate() == 0
    """
    ran = python(START + textwrap.dedent(source), "-m", "pytest", "-p", "gpufault.pytest_plugin")
    assert "FAILED test_script.py::test_unfired" in ran.stdout
    assert "1 failed, 2 passed, 1 skipped in" in ran.stdout


def test_runtime_loaded_first_is_intercepted(python):
    passes(python, INJECT_ONCE, start=LOAD_RUNTIME + "allocate()\nimport gpufault\n")


def test_runtime_loaded_too_early_to_intercept_is_explained(python):
    # A CUDA context reserves the address space around the libraries in this way.
    fill_gaps = """
        import mmap, sys
        FIXED_NOREPLACE, REACH = 0x100000, 1 << 31
        reserve = ctypes.CDLL(None).mmap
        reserve.argtypes = [ctypes.c_long] * 6
        code = ctypes.cast(runtime.cudaMalloc, ctypes.c_void_p).value & -mmap.PAGESIZE
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | FIXED_NOREPLACE
        free_from = code - REACH
        for line in open("/proc/self/maps").readlines():
            start, end = (min(int(edge, 16), code + REACH) for edge in line.split()[0].split("-"))
            if "[stack]" in line and start < end:
                sys.exit(77)
            if start > free_from:
                reserve(free_from, start - free_from, 0, flags, -1, 0)
            free_from = max(free_from, end)
        import gpufault
    """
    # With its own allocator Python could unmap an arena, and so open a gap again.
    ran = python(LOAD_RUNTIME + textwrap.dedent(fill_gaps) + INJECT_ONCE, PYTHONMALLOC="malloc")
    if ran.returncode == 77:
        pytest.skip("the stack needs room near the runtime")
    assert ran.returncode != 0
    assert re.search(r"cannot intercept .*libcudart.*load the injector earlier", ran.stderr)


def test_preloaded_injector_is_used(product, python):
    launcher = [product.command, "run", "--"]
    passes(python, INJECT_ONCE, launcher=launcher, FAULT_LIBRARY="/no/such/file")


def test_injector_inside_the_package_is_found(product, python, tmp_path):
    package = shutil.copytree(product.source / "python/gpufault", tmp_path / "site/gpufault")
    (package / "lib").mkdir()
    (package / "lib/libgpufault.so").symlink_to(product.injector)
    shutil.copytree(product.source / "python/gpufault_agent", tmp_path / "site/gpufault_agent")
    passes(python, INJECT_ONCE, PYTHONPATH=package.parent, FAULT_LIBRARY="")


def test_missing_injector_is_explained(python):
    ran = python("import gpufault", FAULT_LIBRARY="/no/such/file")
    assert re.search(r"ImportError: .*/no/such/file.*set FAULT_LIBRARY", ran.stderr)
