"""The pytest plugin. pytest loads it for every suite, so it imports gpufault only when asked to."""

import importlib
import os
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType

import pytest

from gpufault_pytest import suite, sweep, trial

CALLS_BEFORE = pytest.StashKey[int]()


def _gpufault() -> ModuleType:
    return importlib.import_module("gpufault")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gpufault")
    group.addoption(
        "--gpufault-sweep",
        action="store_true",
        help="sweep each test that passes and makes GPU calls, and fail it on a finding",
    )
    group.addoption(
        "--gpufault-flags",
        type=shlex.split,
        default=[],
        metavar="FLAGS",
        help="more flags for 'gpufault sweep', as in --gpufault-flags='--only @alloc'",
    )
    group.addoption(
        "--gpufault-reports",
        type=Path,
        metavar="FOLDER",
        help="keep each sweep's JSON report here, for 'gpufault report'",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Before any test module asks a framework for devices, since the framework keeps the answer.
    if early_config.known_args_namespace.gpufault_sweep or suite.uses_gpufault(early_config):
        _gpufault()


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    trial.configure(config)
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "gpufault_sweep(*flags): sweep this test, with these flags of 'gpufault sweep'",
        "gpufault_real_gpu: skip this test on the simulated device",
    ):
        config.addinivalue_line("markers", marker)
    config.pluginmanager.register(sweep.Summary())


@pytest.fixture
def gpu_faults() -> Iterator[ModuleType]:
    """The gpufault module, reset around the test, which fails if an armed rule never fires."""
    with _gpufault().isolated():
        yield _gpufault()


def _calls() -> int:
    return int(_gpufault().calls("*"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("gpufault_real_gpu") and _gpufault().simulated():
        pytest.skip("needs a real GPU")
    if item.config.option.gpufault_sweep:
        item.stash[CALLS_BEFORE] = _calls()
        _gpufault()._armed.clear()


def _is_to_be_swept(item: pytest.Item) -> bool:
    if os.environ.get("FAULT_RECORD") or item.config.pluginmanager.has_plugin(trial.PLUGIN_NAME):
        return False  # this process is being swept, or repeats a finding
    if getattr(item, "_excinfo", None):
        return False  # a unittest.TestCase that failed or was skipped, which raises nothing
    if item.get_closest_marker("gpufault_sweep"):
        return True
    has_calls = CALLS_BEFORE in item.stash and _calls() != item.stash[CALLS_BEFORE]
    return has_calls and not _gpufault()._armed.is_set()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    # From the fixture, the test would still count as passed.
    if "gpu_faults" in getattr(item, "fixturenames", ()):
        _gpufault().verify()
    elif _is_to_be_swept(item):
        sweep.run(item)
