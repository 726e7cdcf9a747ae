"""Prepares an unmodified Python program for a sweep, or for a rule that names one of its lines.

`gpufault run`, `sweep` and `chaos` put sitecustomize.py on PYTHONPATH, and that calls start().
"""

import os
import re
import sys
from collections.abc import Mapping

from gpufault_agent import for_jax, frameworks, imports

NEEDS_AGENT = re.compile(r":\s*(retries\b|(at|site)\s*=)", re.IGNORECASE)


def is_wanted(environment: Mapping[str, str]) -> bool:
    """Whether this run is part of a sweep, or has a rule that a sweep could have written."""
    choice = environment.get("FAULT_PYTHON", "").strip().lower()
    if choice not in ("", "on", "off"):
        print(f"gpufault: FAULT_PYTHON is '{choice}', but must be on or off", file=sys.stderr)
        os._exit(125)
    if choice:
        return choice == "on"
    return bool(environment.get("FAULT_RECORD") or NEEDS_AGENT.search(_spec(environment)))


def _spec(environment: Mapping[str, str]) -> str:
    spec = environment.get("FAULT_SPEC", "")
    path = environment.get("FAULT_SPEC_FILE", "")
    # The injector reports a file that is missing, and has emptied one that is a pipe.
    if os.path.isfile(path):
        with open(path, errors="replace") as file:
            spec += file.read()
    return spec


def _shorten_and_note_ending() -> None:
    import ctypes

    from gpufault_agent import ending, freezing

    # A program may have taken the injector out of its child's environment.
    if hasattr(ctypes.CDLL(None), "gf_note_python_ending"):
        ending.watch()
        freezing.mute_leak_reports()
        for name in frameworks.MODULES:
            for module in frameworks.load(name).LARGE_MODULES:
                imports.around(module, freezing.new_objects)


def start() -> None:
    for_jax.show_simulated_device()
    if not is_wanted(os.environ):
        return
    for name in frameworks.MODULES:
        imports.around(name, frameworks.load(name).importing)
    if os.environ.get("FAULT_RECORD"):
        _shorten_and_note_ending()
