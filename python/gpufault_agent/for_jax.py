"""JAX. See frameworks.py for what each function is for."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from gpufault_agent import imports

LARGE_MODULES: tuple[str, ...] = ("jax",)
HARDWARE_MODULE = "jax._src.hardware_utils"


def _is_simulated() -> bool:
    import ctypes

    ask = getattr(ctypes.CDLL(None), "gf_simulated", None)
    if ask:
        ask.restype = ctypes.c_bool
    return bool(ask and ask())


def _patch_hardware_module() -> None:
    names = vars(sys.modules[HARDWARE_MODULE])
    if has_gpu := names.get("has_visible_nvidia_gpu"):
        names["has_visible_nvidia_gpu"] = lambda: has_gpu() or _is_simulated()


@contextmanager
def _importing_hardware_module() -> Iterator[None]:
    yield
    _patch_hardware_module()


def show_simulated_device() -> None:
    """JAX does not try CUDA unless it finds the driver's files in /dev."""
    if HARDWARE_MODULE in sys.modules:
        _patch_hardware_module()
    else:
        imports.around(HARDWARE_MODULE, _importing_hardware_module)


def importing() -> AbstractContextManager[object]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return nullcontext()


def uncached() -> AbstractContextManager[object]:
    """JAX keeps the allocator that it started with, so this works only before its first array."""
    return importing()


def watching_captures() -> AbstractContextManager[object]:
    return nullcontext()


def device_bytes(value: object) -> int:
    import jax

    array: Any = value
    if not issubclass(type(value), jax.Array) or isinstance(value, jax.core.Tracer):
        return 0
    is_on_device = not array.is_deleted() and any(one.platform == "gpu" for one in array.devices())
    return int(array.nbytes) if is_on_device else 0
