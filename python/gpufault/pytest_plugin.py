"""The pytest fixture `gpu_faults`. From a source tree, load it with -p gpufault.pytest_plugin."""

from collections.abc import Iterator
from types import ModuleType

import pytest

import gpufault


@pytest.fixture
def gpu_faults() -> Iterator[ModuleType]:
    """The gpufault module, reset around the test, which fails if an armed rule never fires."""
    gpufault.reset()
    yield gpufault
    gpufault.reset()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    # Runs after a test's body has passed. From the fixture, the test would still count as passed.
    if "gpu_faults" in getattr(item, "fixturenames", ()):
        gpufault.verify()
