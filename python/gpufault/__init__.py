"""Makes GPU calls fail inside a Python test. Import it before any GPU library.

    with gpufault.inject("cudaMalloc:*:oom"):
        assert place(tensor).device.type == "cpu"

Most functions are a thin cover over the one in gpufault/inject.h.
"""

import enum
import itertools
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from gpufault._kept_tensors import tensors_kept_by_exceptions
from gpufault._library import FaultRecord, Loop, library, stand_in_for_driver
from gpufault_agent import for_jax, frameworks

__all__ = [
    "Check",
    "Fault",
    "SpecError",
    "VerificationError",
    "arm",
    "calls",
    "faults",
    "fired",
    "for_each_fault",
    "inject",
    "isolated",
    "last_error",
    "live_resources",
    "no_kept_tensors",
    "paused",
    "reset",
    "simulated",
    "uncached",
    "unfired",
    "verify",
]

# Frameworks ask only once whether there is a device.
stand_in_for_driver()
for_jax.show_simulated_device()


class SpecError(ValueError):
    """A spec is wrong, or names a function that cannot be intercepted."""


class VerificationError(AssertionError):
    """A fault never fired, a resource leaked, or an error was left unread."""


class Check(enum.IntFlag):
    """What verify() requires. FIRED is the default, since frameworks keep what they allocate."""

    FIRED = 1
    NO_LEAKS = 2
    LAST_ERROR = 4
    ALL = 7


@dataclass(frozen=True)
class Fault:
    """A fault that fired. `call` counts its rule's matching calls, and `where` is the caller."""

    function: str
    call: int
    error: int
    error_name: str
    site: int
    where: str


_armed = threading.Event()  # the pytest plugin does not sweep a test that has faults of its own


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def arm(spec: str) -> None:
    """Adds rules, written as in FAULT_SPEC, that count from now."""
    _armed.set()
    if not library.gf_arm(spec.encode()):
        raise SpecError(_text(library.gf_error()))


def reset() -> None:
    """Drops the armed rules, the counts, and what faults left behind, such as a lost context."""
    library.gf_reset()


@contextmanager
def isolated() -> Iterator[None]:
    """Resets around a test, and ends the graph captures that it leaves open.

    reset() alone does not end them, because inject() may be used inside a capture.
    """
    with ExitStack() as stack:
        for framework in frameworks.in_use():
            stack.enter_context(framework.watching_captures())
        stack.callback(reset)
        stack.callback(library.gf_end_captures)
        reset()
        yield


def verify(checks: Check = Check.FIRED) -> None:
    """Raises VerificationError unless `checks` hold for what happened since the last reset."""
    if problems := library.gf_verify(checks):
        raise VerificationError(_text(problems))


_injecting = threading.Lock()


@contextmanager
def inject(spec: str, checks: Check = Check.FIRED) -> Iterator[None]:
    """Resets and arms `spec`; afterwards verifies, also if the block raised, and resets again."""
    if not _injecting.acquire(blocking=False):
        raise VerificationError("inject() does not nest; give it several rules, or call arm()")
    try:
        # The reset would hide an earlier rule that has not fired.
        verify()
        reset()
        arm(spec)
        try:
            yield
        except Exception:
            verify(checks)
            raise
        verify(checks)
    finally:
        reset()
        _injecting.release()


@contextmanager
def paused() -> Iterator[None]:
    """No rule counts or fires inside this block, on any thread."""
    library.gf_pause()
    try:
        yield
    finally:
        library.gf_resume()


def simulated() -> bool:
    """Whether GPU calls go to the simulated device."""
    return bool(library.gf_simulated())


@contextmanager
def uncached() -> Iterator[None]:
    """Inside this block PyTorch and CuPy ask the device for arrays that their caches could hold."""
    with ExitStack() as stack:
        for framework in frameworks.in_use():
            stack.enter_context(framework.uncached())
        yield


@contextmanager
def no_kept_tensors() -> Iterator[None]:
    """Raises VerificationError if an exception caught in this block still keeps device memory."""
    with tensors_kept_by_exceptions() as kept:
        yield
    if kept:
        raise VerificationError("\n".join(kept))


def for_each_fault(functions: str, body: Callable[[], object]) -> None:
    """Calls `body` with call 1 of `functions` failing, then call 2, ... and last with none failing.

    It takes a function because a generator could not fail a loop that is left early. Once a
    framework is imported, an allocation stands for one array, and its failure reaches the caller.
    """
    fails_arrays = bool(frameworks.in_use() and re.search("alloc", functions, re.IGNORECASE))
    if fails_arrays and not re.search(r":\s*(retries|stays)\b", functions, re.IGNORECASE):
        functions += ":retries"
    _armed.set()
    caller = sys._getframe(1)
    loop = Loop(functions.encode(), os.fsencode(caller.f_code.co_filename), caller.f_lineno)
    try:
        while (step := library.gf_loop_step(loop)) > 0:
            with uncached() if fails_arrays else ExitStack():
                body()
        if step < 0:
            raise VerificationError(_text(library.gf_error()))
    finally:
        if not library.gf_loop_finish(loop):
            raise VerificationError(_text(library.gf_error()))


def fired() -> int:
    """How many faults have fired since the last reset."""
    return int(library.gf_fired())


def faults() -> list[Fault]:
    """The first 1,024 of those."""
    found: list[Fault] = []
    raw = FaultRecord()
    while library.gf_fired_fault(len(found), raw):
        function, name, where = map(_text, (raw.function, raw.error_name, raw.where))
        found.append(Fault(function, raw.call, raw.error, name, raw.site, where))
    return found


def unfired() -> int:
    """How many armed rules have not fired."""
    return int(library.gf_unfired())


def calls(functions: str) -> int:
    """The calls since the last reset to a function, a glob, a class or a library."""
    count = int(library.gf_calls(functions.encode()))
    if count < 0:
        raise SpecError(_text(library.gf_error()))
    return count


def live_resources() -> list[str]:
    """Describes each allocation, stream, event or handle that is not yet released."""
    texts = map(library.gf_live_resource, itertools.count())
    return [_text(text) for text in itertools.takewhile(bool, texts)]


def last_error() -> int:
    """The error that waits unread in this thread's last-error slot, or 0."""
    return int(library.gf_last_error())
