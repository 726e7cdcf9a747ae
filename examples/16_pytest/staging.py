"""The code under test: allocates on the device, and in pinned host memory if the device is full."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

runtime = ctypes.CDLL(os.environ.get("CUDA_RUNTIME", "libcudart.so"))


@contextmanager
def buffer(size: int) -> Iterator[str]:
    """Holds `size` bytes for the block, and says where."""
    memory = ctypes.c_void_p()
    for place, allocate, release in (
        ("device", runtime.cudaMalloc, runtime.cudaFree),
        ("host", runtime.cudaMallocHost, runtime.cudaFreeHost),
    ):
        if allocate(ctypes.byref(memory), ctypes.c_size_t(size)) == 0:
            try:
                yield place
            finally:
                release(memory)
            return
        runtime.cudaGetLastError()
    raise MemoryError(f"no room for {size} bytes")
