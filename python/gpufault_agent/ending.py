"""Tells the injector where a script ended."""

import atexit
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import NoReturn

# enum python_ending
BY_EXIT, BY_EXCEPTION = 1, 2

Place = tuple[str, str, int]

_exit_stack: list[Place] = []


def _place(frame: FrameType, line: int | None) -> Place:
    return frame.f_code.co_filename, frame.f_code.co_qualname, line or 0


def _callers(frame: FrameType | None) -> Iterator[Place]:
    while frame:
        yield _place(frame, frame.f_lineno)
        frame = frame.f_back


def _callees(traceback: TracebackType | None) -> Iterator[Place]:
    while traceback:
        yield _place(traceback.tb_frame, traceback.tb_lineno)
        traceback = traceback.tb_next


def _note(ending: int, stack: list[Place]) -> None:
    files, names, lines = zip(*stack, strict=True)
    texts = ctypes.c_char_p * len(stack)
    ctypes.CDLL(None).gf_note_python_ending(
        ending,
        texts(*map(os.fsencode, files)),
        texts(*map(os.fsencode, names)),
        (ctypes.c_int * len(stack))(*lines),
        ctypes.c_size_t(len(stack)),
    )


def _at_exit() -> None:
    traceback: TracebackType | None = getattr(sys, "last_traceback", None)
    # pytest also sets it, for exceptions that never reached the outermost frame.
    if traceback and traceback.tb_frame.f_back is None and not _exit_stack:
        _note(BY_EXCEPTION, list(_callees(traceback))[::-1])
    elif _exit_stack:
        _note(BY_EXIT, _exit_stack)


def watch() -> None:
    plain_exit = sys.exit

    @functools.wraps(plain_exit)
    def noted_exit(status: str | int | None = None, /) -> NoReturn:
        if threading.current_thread() is threading.main_thread():
            _exit_stack[:] = _callers(sys._getframe().f_back)
        plain_exit(status)

    sys.exit = noted_exit
    # The first to be registered runs last.
    atexit.register(_at_exit)
