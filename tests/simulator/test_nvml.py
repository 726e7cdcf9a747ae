"""NVML agrees with the driver about each card, whether it is NVIDIA's or the stand-in."""

import os
import sys

import pytest

PRELUDE = """
from ctypes import *
import uuid
nvml, cuda = CDLL("libnvidia-ml.so.1"), CDLL("libcuda.so.1")
count, card, text = c_uint(), c_void_p(), create_string_buffer(96)
"""
SAME_CARDS = """
assert nvml.nvmlDeviceGetCount_v2(byref(count)) == 1
assert nvml.nvmlInit_v2() == 0
assert cuda.cuDeviceGetCount(byref(count)) == 3, "NVML must not initialise CUDA"
assert cuda.cuInit(0) == cuda.cuDeviceGetCount(byref(count)) == 0
for device in range(count.value):
    cuda.cuDeviceGetPCIBusId(text, 96, device)
    assert nvml.nvmlDeviceGetHandleByPciBusId_v2(text, byref(card)) == 0
    cuda.cuDeviceGetName(text, 96, device)
    name = text.value
    assert nvml.nvmlDeviceGetName(card, text, 96) == 0 and text.value == name
    assert nvml.nvmlDeviceGetName(card, text, 2) == 7
    cuda.cuDeviceGetUuid_v2(text, device)
    same = c_void_p()
    identity = f"GPU-{uuid.UUID(bytes=text.raw[:16])}".encode()
    assert nvml.nvmlDeviceGetHandleByUUID(identity, byref(same)) == 0 and same.value == card.value
nvml.nvmlDeviceGetCount_v2(byref(count))
assert nvml.nvmlDeviceGetHandleByIndex_v2(count, byref(card)) == 2
assert nvml.nvmlShutdown() == 0
print(count.value)
"""
MEMORY = """
def used_mib(index):
    memory = (c_uint64 * 3)()
    nvml.nvmlDeviceGetHandleByIndex_v2(index, byref(card))
    assert nvml.nvmlDeviceGetMemoryInfo(card, memory) == 0 and memory[0] == memory[1] + memory[2]
    return memory[2] >> 20

context, address = c_void_p(), c_void_p()
nvml.nvmlInit_v2(), cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(byref(context), 1), cuda.cuCtxSetCurrent(context)
before = used_mib(1)
cuda.cuMemAlloc_v2(byref(address), c_size_t(1 << 30))
print(used_mib(0), used_mib(1) - before)
print(nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, byref(count), None), count.value)
print(nvml.nvmlDeviceGetFanSpeed(card, byref(count)))
"""


def output(product, device, script):
    search_path = f"{product.injector.parent}/gpufault:{os.getenv('LD_LIBRARY_PATH', '')}"
    result = product.gpufault(
        *("run", "--device", device, "--", sys.executable, "-c", PRELUDE + script),
        env={"LD_LIBRARY_PATH": search_path} if device != "auto" else {},
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("device", ["auto", "sim:3"])
def test_it_knows_the_drivers_cards(product, device):
    assert int(output(product, device, SAME_CARDS)) >= (3 if device == "sim:3" else 1)


def test_it_sees_what_is_allocated(product):
    assert output(product, "sim:2", MEMORY) == "0 1024\n7 1\n3\n"


def test_the_stand_in_alone_finds_no_driver(product):
    folder = product.injector.parent / "gpufault"
    script = PRELUDE + "print(nvml.nvmlInit_v2())"
    result = product.start(sys.executable, "-c", script, env={"LD_LIBRARY_PATH": folder})
    assert result.stdout == "9\n"
