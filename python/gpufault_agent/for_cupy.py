"""CuPy. See frameworks.py for what each function is for."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any


def _allocate(size: int) -> object:
    import cupy

    # Only a pool raises OutOfMemoryError, so the pool stays and is emptied each time.
    pool = cupy.get_default_memory_pool()
    if pool.free_bytes() and not cupy.cuda.get_current_stream().is_capturing():
        pool.free_all_blocks()
    return pool.malloc(size)


def before_import() -> None:
    """CuPy has no setting for this."""


def after_import() -> None:
    import cupy

    cupy.cuda.set_allocator(_allocate)


def uncached() -> AbstractContextManager[object]:
    import cupy

    if cupy.cuda.get_allocator() != cupy.get_default_memory_pool().malloc:
        return nullcontext()
    replaced: AbstractContextManager[object] = cupy.cuda.using_allocator(_allocate)
    return replaced


def device_bytes(value: object) -> int:
    import cupy

    array: Any = value
    return int(array.nbytes) if issubclass(type(value), cupy.ndarray) else 0
