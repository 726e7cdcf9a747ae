"""JAX. See frameworks.py for what each function is for."""

import os
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import Any

from gpufault_agent import imports


def _is_simulated() -> bool:
    import ctypes

    ask = getattr(ctypes.CDLL(None), "gf_simulated", None)
    if ask:
        ask.restype = ctypes.c_bool
    return bool(ask and ask())


def show_simulated_device() -> None:
    """JAX does not try CUDA unless it finds the driver's files in /dev."""

    def patch(module: ModuleType) -> None:
        if has_gpu := vars(module).get("has_visible_nvidia_gpu"):
            vars(module)["has_visible_nvidia_gpu"] = lambda: has_gpu() or _is_simulated()

    imports.around("jax._src.hardware_utils", after=patch)


def before_import() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_ALLOCATOR", "platform")


def after_import() -> None:
    """The variable is all that JAX needs."""


def uncached() -> AbstractContextManager[object]:
    """JAX keeps the allocator that it started with, so this works only before its first array."""
    before_import()
    return nullcontext()


def device_bytes(value: object) -> int:
    import jax

    array: Any = value
    if not issubclass(type(value), jax.Array) or isinstance(value, jax.core.Tracer):
        return 0
    is_on_device = not array.is_deleted() and any(one.platform == "gpu" for one in array.devices())
    return int(array.nbytes) if is_on_device else 0
