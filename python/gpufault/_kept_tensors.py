"""Finds device arrays that live on only because an exception's traceback holds their frame."""

import contextlib
import gc
import inspect
import traceback
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any

from gpufault_agent import frameworks

Watched = dict[int, tuple[weakref.ref[Any], str]]

CONTAINER_DEPTH = 3
# To empty the frame of one of these would close it.
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def _exceptions() -> list[BaseException]:
    # isinstance() would ask proxies for their class, which some answer with a warning.
    return [one for one in gc.get_objects() if issubclass(type(one), BaseException)]


def _contents(value: Any, depth: int = CONTAINER_DEPTH) -> Iterator[object]:  # noqa: ANN401
    yield value
    if depth and issubclass(type(value), list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _contents(item, depth - 1)


def _watch(frame: FrameType, line: int, holder: str) -> Watched:
    """The device arrays in the frame's variables, by id, each with the words to report it in."""
    where = f"{frame.f_code.co_qualname} ({frame.f_code.co_filename}:{line})"
    return {
        id(item): (weakref.ref(item), f"{holder} keeps {size} bytes in '{name}' of {where}")
        for framework in frameworks.in_use()
        for name, value in frame.f_locals.items()
        for item in _contents(value)
        if (size := framework.device_bytes(item))
    }


def _kept_by(exceptions: list[BaseException]) -> list[str]:
    """Empties the exceptions' finished frames, and describes the arrays that this frees."""
    running = {frame for frame, _ in traceback.walk_stack(None)}
    watched: Watched = {}
    frames = []
    for exception in exceptions:
        steps = list(traceback.walk_tb(exception.__traceback__))
        # One that reached the test is the test's to hold, as pytest.raises() does.
        if steps and steps[0][0] not in running:
            for frame, line in steps:
                watched |= _watch(frame, line, f"a caught {type(exception).__name__}")
                frames.append(frame)
    for frame in frames:
        with contextlib.suppress(RuntimeError):  # it is running on another thread
            if not frame.f_code.co_flags & RESUMABLE:
                frame.clear()
                frame.f_locals  # noqa: B018 (before Python 3.13, this drops the frame's own copy)
    return [words for reference, words in watched.values() if reference() is None]


@contextlib.contextmanager
def tensors_kept_by_exceptions() -> Iterator[list[str]]:
    """Gives a list that is filled as the block ends.

    The collector is off meanwhile: it breaks cycles at no known time, and not when memory is short.
    """
    kept: list[str] = []
    earlier = {id(exception): exception for exception in _exceptions()}
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield kept
        kept += _kept_by([one for one in _exceptions() if id(one) not in earlier])
    finally:
        if was_enabled:
            gc.enable()
