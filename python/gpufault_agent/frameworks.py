"""The frameworks that gpufault knows, and what the module for each of them provides."""

import importlib
import sys
from contextlib import AbstractContextManager
from typing import Protocol

MODULES = {"torch": "for_torch", "cupy": "for_cupy", "jax": "for_jax"}


class Framework(Protocol):
    LARGE_MODULES: tuple[str, ...]  # the imports that make most of its Python objects

    def importing(self) -> AbstractContextManager[object]:
        """Around its import. For the rest of the process, each array is an allocation call."""

    def uncached(self) -> AbstractContextManager[object]:
        """The same for one block, in a process that has been using the framework's cache."""

    def watching_captures(self) -> AbstractContextManager[object]:
        """Afterwards clears its own notes of graph captures that were ended without it."""

    def device_bytes(self, value: object) -> int:
        """The device memory behind `value` if it is one of the framework's arrays, else 0."""


def load(name: str) -> Framework:
    return importlib.import_module(f"gpufault_agent.{MODULES[name]}")


def in_use() -> list[Framework]:
    return [load(name) for name in MODULES if sys.modules.get(name)]
