"""Unmodified frameworks raise their own errors, and give their normal results with no rule."""

import importlib.util
import json
import sys

import pytest

SCRIPTS = {
    "torch": "import torch; print(int(torch.ones(1 << 20, device='cuda').sum()))",
    "cupy": "import cupy; print(int(cupy.ones(1 << 20).sum()))",
    "jax": "import jax.numpy as np; print(int(np.ones(1 << 20).sum()))",
}

OUT_OF_MEMORY = {
    "torch": ("cudaMalloc:*:oom", "torch.OutOfMemoryError"),
    "cupy": ("cudaMalloc:*:oom", "cupy.cuda.memory.OutOfMemoryError"),
    "jax": ("@alloc:*:oom:size>=1MiB", "RESOURCE_EXHAUSTED"),
}

MODEL = """
import sys, torch
width = int(sys.argv[1])
model = torch.nn.Sequential(*(torch.nn.Linear(width, width, device="cuda") for _ in range(8)))
model(torch.ones(64, width, device="cuda")).sum().backward()
print(torch.cuda.mem_get_info()[1] >> 20, torch.cuda.get_device_properties(0).total_memory >> 20)
"""

PROFILED = """
import torch
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    torch.ones(8, device="cuda").sum().item()
    try:
        torch.empty(1 << 30, device="cuda")
    except torch.OutOfMemoryError:
        print("caught")
print(any("reduce_kernel" in event.name for event in profile.events()))
"""

RANKS = """
import torch, torch.distributed as dist
dist.init_process_group("nccl")
numbers = torch.ones(4, device="cuda:0")
dist.all_reduce(numbers)
print("first", int(numbers[0]), flush=True)
dist.all_reduce(numbers)
torch.cuda.synchronize()
"""


def python(product, framework, flags, *words, **options):
    if not importlib.util.find_spec(framework):
        pytest.skip(f"needs {framework}")
    return product.gpufault("run", *flags, "--", sys.executable, *words, **options)


@pytest.mark.parametrize("framework", SCRIPTS)
def test_normal_result_with_no_rule(product, framework):
    small = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    result = python(product, framework, [], "-c", SCRIPTS[framework], env=small)
    assert (result.stdout, result.returncode) == (f"{1 << 20}\n", 0), result.stderr
    assert result.stderr.count("gpufault:") == result.stderr.count("gpufault: no rule was given")


@pytest.mark.parametrize("framework", SCRIPTS)
def test_own_out_of_memory_error(product, framework):
    spec, error = OUT_OF_MEMORY[framework]
    result = python(product, framework, ["--spec", spec], "-c", SCRIPTS[framework])
    assert result.returncode == 1, result.stderr
    assert error in result.stderr


def test_small_model_fits_under_a_memory_cap(product):
    result = python(product, "torch", ["--memory=2GiB"], "-c", MODEL, 1024)
    assert result.stdout == "2048 2048\n", result.stderr


def test_large_model_does_not(product):
    result = python(product, "torch", ["--memory=2GiB"], "-c", MODEL, 8192)
    assert "torch.OutOfMemoryError" in result.stderr
    assert "total capacity of 2.00 GiB" in result.stderr


def test_beside_the_profiler(product):
    result = python(product, "torch", ["--spec=cudaMalloc:*:size>=1GiB"], "-c", PROFILED)
    assert result.stdout == "caught\nTrue\n", result.stderr


def test_fault_in_one_rank_of_torchrun(product, tmp_path):
    script, log = tmp_path / "ranks.py", tmp_path / "log"
    # Two ranks can share one GPU only if NCCL takes them for two hosts.
    script.write_text("import os; os.environ['NCCL_HOSTID'] = os.environ['RANK']" + RANKS)
    result = python(
        product,
        "torch",
        ["--spec=ncclAllReduce:2:ncclSystemError:rank=1", f"--log={log}"],
        *["-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=2", script],
        env={"NCCL_SOCKET_IFNAME": "lo", "GLOO_SOCKET_IFNAME": "lo"},
    )
    assert result.stdout.count("first 2") == 2, result.stderr
    assert "[rank1]: torch.distributed.DistBackendError" in result.stderr
    assert [json.loads(line)["rank"] for line in log.read_text().splitlines()] == [1]
