"""Finds libgpufault.so and declares the functions of gpufault/inject.h."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint64
from pathlib import Path

FILE_NAME = "libgpufault.so"


class FaultRecord(ctypes.Structure):
    """struct gf_fault"""

    _fields_ = (
        ("function", c_char_p),
        ("call", c_uint64),
        ("error", c_int),
        ("error_name", c_char_p),
        ("site", c_uint64),
        ("where", c_char * 256),
    )


class Loop(ctypes.Structure):
    """struct gf_loop"""

    _fields_ = (("functions", c_char_p), ("file", c_char_p), ("line", c_int), ("round", c_uint64))


# The result, then the parameters.
SIGNATURES = {
    "gf_arm": (c_bool, c_char_p),
    "gf_error": (c_char_p,),
    "gf_reset": (None,),
    "gf_end_captures": (None,),
    "gf_simulated": (c_bool,),
    "gf_pause": (None,),
    "gf_resume": (None,),
    "gf_fired": (c_uint64,),
    "gf_fired_fault": (c_bool, c_uint64, POINTER(FaultRecord)),
    "gf_unfired": (c_size_t,),
    "gf_calls": (c_int64, c_char_p),
    "gf_live_resource": (c_char_p, c_size_t),
    "gf_last_error": (c_int,),
    "gf_verify": (c_char_p, c_uint),
    "gf_loop_step": (c_int, POINTER(Loop)),
    "gf_loop_finish": (c_bool, POINTER(Loop)),
}


def find() -> ctypes.CDLL:
    # A second copy would patch the same functions again.
    process = ctypes.CDLL(None)
    if hasattr(process, "gf_arm"):
        return process
    bundled = next(Path(__file__).parent.rglob(FILE_NAME), FILE_NAME)
    try:
        # Global, so that it notices the GPU libraries that are loaded later.
        return ctypes.CDLL(os.environ.get("FAULT_LIBRARY") or str(bundled), ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise ImportError(
            f"cannot load gpufault's injector ({error}); set FAULT_LIBRARY to the path of "
            f"{FILE_NAME}, or start Python with 'gpufault run --'"
        ) from None


def load() -> ctypes.CDLL:
    loaded = find()
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype = result
        function.argtypes = parameters
    return loaded


library = load()


def library_folder() -> Path:
    """Where the injector that this process has was loaded from."""
    info = (c_char_p * 4)()  # Dl_info, which starts with the file's name
    ctypes.CDLL(None).dladdr(library.gf_arm, info)
    return Path(os.fsdecode(info[0] or b"")).resolve().parent


def stand_in_for_driver() -> None:
    """Where no driver is installed, lets the frameworks that open it by name find a stand-in."""
    if os.path.exists("/dev/nvidiactl") or not library.gf_simulated():
        return
    for path in sorted(library_folder().glob("gpufault/lib*.so.1")):
        try:
            ctypes.CDLL(path.name)
        except OSError:
            ctypes.CDLL(str(path))
