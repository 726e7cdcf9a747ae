"""Hides the objects that importing a framework makes from Python's garbage collector.

Each trial of a sweep would spend most of its time collecting them as it exits. The script's own
objects stay in the collector's care, so that their files are flushed and their __del__ runs.
"""

import atexit
import ctypes
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def mute_leak_reports() -> None:
    """Binding libraries list the frozen objects as leaks, from callbacks of Py_AtExit()."""
    injector = ctypes.CDLL(None)
    ctypes.pythonapi.Py_AtExit(injector.gf_python_unmute)
    atexit.register(ctypes.pythonapi.Py_AtExit, injector.gf_python_mute)


@contextmanager
def new_objects() -> Iterator[None]:
    earlier = gc.get_objects()
    yield
    # Another thread could have an object tracked between the two calls below, which is fatal.
    if threading.active_count() > 1:
        return
    gc.freeze()
    for thawed in map(ctypes.py_object, earlier):
        ctypes.pythonapi.PyObject_GC_UnTrack(thawed)
        ctypes.pythonapi.PyObject_GC_Track(thawed)
