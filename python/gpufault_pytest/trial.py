"""The pytest that a sweep starts. It gets the user's own arguments, and runs one test of them."""

import os
from collections.abc import Generator

import pytest

from gpufault_agent import frameworks

PLUGIN_NAME = "gpufault-one-test"
FILE_VARIABLE = "GPUFAULT_PYTEST_FILE"
TEST_VARIABLE = "GPUFAULT_PYTEST_TEST"
# A line that starts with "gpufault:" would be taken for the injector's, and left out of the report.
WRONG_RESULT = "No exception reached the test, and an assertion failed at "

# What would start other processes, wait for the user, or overwrite the outer run's results.
OPTIONS = {
    "gpufault_sweep": False,
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "usepdb": False,
    "trace": False,
    "xmlpath": None,
    "htmlpath": None,
    "basetemp": None,
    "durations": None,
    "reruns": 0,
    "lf": False,
    "stepwise": False,
    "pyargs": False,
    "tbstyle": "native",
    "color": "no",
    "verbose": -1,
}
CACHE_PLUGINS = ("lfplugin", "nfplugin")


def _is_wrong_result(error: BaseException) -> bool:
    """A framework raises its errors, so if none is behind an assertion, one was swallowed."""
    return isinstance(error, AssertionError) and not error.__context__ and bool(frameworks.in_use())


class _OneTest:
    def __init__(self, node_id: str) -> None:
        self.node_id = node_id
        self.failed_assertion = ""

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        for plugin in filter(None, map(plugins.get_plugin, CACHE_PLUGINS)):
            plugins.unregister(plugin)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # With --dist=loadgroup, xdist adds "@group" to an id.
        exact = [item for item in items if item.nodeid == self.node_id]
        items[:] = exact or [one for one in items if one.nodeid == self.node_id.rpartition("@")[0]]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and call.excinfo and _is_wrong_result(call.excinfo.value):
            entries = call.excinfo.traceback
            own = [entry for entry in entries if "-packages/" not in str(entry.path)] or entries
            self.failed_assertion = f"{own[-1].path}:{own[-1].lineno + 1}"
        return report

    def pytest_unconfigure(self) -> None:
        # Last, because a report keeps the end of a trial's output.
        if self.failed_assertion:
            print(WRONG_RESULT + self.failed_assertion, flush=True)


def configure(config: pytest.Config) -> None:
    """Does nothing unless a sweep started this pytest."""
    if node_id := os.environ.pop(TEST_VARIABLE, None):
        vars(config.option).update(OPTIONS)
        config.args = [os.environ.pop(FILE_VARIABLE)]
        config.pluginmanager.register(_OneTest(node_id), PLUGIN_NAME)
