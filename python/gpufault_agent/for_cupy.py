"""CuPy. See frameworks.py for what each function is for."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

LARGE_MODULES: tuple[str, ...] = ("cupy",)


def _allocate(size: int) -> object:
    import cupy

    # Only a pool raises OutOfMemoryError, so the pool stays and is emptied each time.
    pool = cupy.get_default_memory_pool()
    if pool.free_bytes() and not cupy.cuda.get_current_stream().is_capturing():
        pool.free_all_blocks()
    return pool.malloc(size)


@contextmanager
def importing() -> Iterator[None]:
    yield
    import cupy

    cupy.cuda.set_allocator(_allocate)


def uncached() -> AbstractContextManager[object]:
    import cupy

    if cupy.cuda.get_allocator() != cupy.get_default_memory_pool().malloc:
        return nullcontext()
    replaced: AbstractContextManager[object] = cupy.cuda.using_allocator(_allocate)
    return replaced


def watching_captures() -> AbstractContextManager[object]:
    return nullcontext()


def device_bytes(value: object) -> int:
    import cupy

    array: Any = value
    return int(array.nbytes) if issubclass(type(value), cupy.ndarray) else 0
