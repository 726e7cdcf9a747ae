"""The agent leaves a script as it was, but for the frameworks' allocators."""

import sys

import pytest

FAKE_TORCH = """
    import contextlib, os, types
    SETTINGS = os.getenv("PYTORCH_CUDA_ALLOC_CONF"), os.getenv("PYTORCH_ALLOC_CONF")
    autograd = types.SimpleNamespace(_engine_run_backward=print)
"""
ASYNC = "backend:cudaMallocAsync"


def test_users_sitecustomize_still_runs(product, interpreter, write, options):
    write("site-packages/sitecustomize.py", "MINE = True")
    source = "import sys, sitecustomize; print(sitecustomize.MINE, 'agent' in str(sys.path))"
    ran = product.gpufault("run", "--", interpreter, "-c", source, **options)
    assert ran.stdout == "True False\n", ran.stderr


@pytest.mark.parametrize(
    ("variables", "settings"),
    [
        ({}, (None, None)),
        ({"FAULT_SPEC": "@alloc:1:oom"}, (None, None)),
        ({"FAULT_SPEC": "@alloc:1:oom: Retries"}, (ASYNC, None)),
        ({"FAULT_SPEC": "@alloc:at=a.py:1"}, (ASYNC, None)),
        ({"FAULT_SPEC": "@alloc:at=a.py:1", "FAULT_PYTHON": " Off"}, (None, None)),
        ({"FAULT_PYTHON": "on", "PYTORCH_ALLOC_CONF": "a:1"}, (None, f"a:1,{ASYNC}")),
        ({"FAULT_PYTHON": "on", "PYTORCH_ALLOC_CONF": "backend:native"}, (None, "backend:native")),
    ],
)
def test_allocator_changes_only_when_needed(product, write, options, variables, settings):
    write("site-packages/torch/__init__.py", FAKE_TORCH)
    options["env"] |= variables
    source = "import torch; print(torch.SETTINGS)"
    ran = product.gpufault("run", "--", sys.executable, "-c", source, **options)
    assert ran.stdout == f"{settings}\n", ran.stderr


def test_rank_keeps_the_allocator_that_its_nccl_backend_needs(product, write, options):
    write("site-packages/torch/__init__.py", FAKE_TORCH)
    write("site-packages/torch/include/torch/csrc/distributed/c10d/nccl2/any.hpp", "")
    options["env"] |= {"FAULT_PYTHON": "on", "PYTORCH_ALLOC_CONF": "a:1"}
    source = """
        import os, subprocess, sys, torch
        print(torch.SETTINGS[1], flush=True)
        if "RANK" not in os.environ:
            subprocess.run([sys.executable, __file__], env=os.environ | {"RANK": "0"})
    """
    ran = product.gpufault("run", "--", sys.executable, write("app.py", source), **options)
    assert ran.stdout.split() == [f"a:1,{ASYNC}", "a:1"], ran.stderr


def test_wrong_switch_is_refused(product):
    ran = product.gpufault("run", "--", sys.executable, "-c", "", env={"FAULT_PYTHON": "maybe"})
    assert ran.returncode == 125
    assert "must be on or off" in ran.stderr


def test_short_shutdown_finalises_the_scripts_objects(sweep, interpreter, write, options):
    write("site-packages/torch/__init__.py", FAKE_TORCH)
    source = """
        import atexit, sys, runtime, torch
        class Log:
            def __del__(self, write=sys.stdout.write):
                write("finalised\\n")
        log = Log()
        atexit.register(print, "at exit")
        try:
            runtime.allocate()
        except MemoryError:
            sys.exit("no memory")
    """
    [trial] = sweep(interpreter, write("app.py", source), flags=["--quick"], **options).trials
    assert (trial["verdict"], trial["exit_status"]) == ("reported", 1)
    assert {"no memory", "at exit", "finalised"} <= set(trial["output"].splitlines())
