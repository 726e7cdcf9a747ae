"""Calls the named functions of a library in turn, and dies of the first that fails."""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
for name in sys.argv[2:]:
    if getattr(library, name)():
        raise RuntimeError(f"{name} failed")
