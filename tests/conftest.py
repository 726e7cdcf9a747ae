"""Fixtures for the tests that drive the built product. Run them with --build=BUILD_FOLDER."""

import contextlib
import ctypes.util
import functools
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

HAS_GPU = ctypes.util.find_library("nvidia-ml") is not None


class Product:
    """The build folder, and ways to start its programs with a clean environment."""

    has_gpu = HAS_GPU

    def __init__(self, build):
        self.build = build
        self.source = Path(__file__).parent.parent
        self.command = build / "bin/gpufault"
        self.injector = next(build.glob("lib*/**/libgpufault.so"), None)

    def setting(self, name):
        """A variable of the build's CMake cache."""
        return re.search(rf"^{name}:\w+=(.*)", (self.build / "CMakeCache.txt").read_text(), re.M)[1]

    @property
    def toolkit(self):
        return Path(self.setting("GPUFAULT_TOOLKIT"))

    def program(self, name):
        return self.build / "tests/bin" / name

    def processes_with(self, word):
        """The ids of the processes that have `word` in their command line."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                if os.fsencode(word) in path.read_bytes():
                    found.append(path.parent.name)
        return found

    def environment(self, **variables):
        clean = {name: text for name, text in os.environ.items() if not name.startswith("FAULT_")}
        return clean | {name: str(value) for name, value in variables.items()}

    def start(self, *words, env=None, **options):
        """Runs any command to its end and captures its output."""
        options = {"capture_output": True, "timeout": 300, "errors": "replace"} | options
        environment = self.environment(**(env or {}))
        return subprocess.run([str(word) for word in words], env=environment, **options)

    def gpufault(self, *words, **options):
        return self.start(self.command, *words, **options)

    def run(self, spec, name, *words, flags=(), **options):
        """Runs a program of tests/bin under `gpufault run`."""
        rules = ["--spec", spec] if spec else []
        return self.gpufault("run", *rules, *flags, "--", self.program(name), *words, **options)


class Sweep:
    """Runs `gpufault sweep`, and reads its JSON report."""

    def __init__(self, product, *command, flags=(), **options):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "report.json"
            operands = ["--", *command] if command else []
            self.process = product.gpufault("sweep", "--json", path, *flags, *operands, **options)
            assert path.exists(), self.process.stderr
            self.report = json.loads(path.read_text())
        self.status = self.process.returncode
        self.text = self.process.stdout + self.process.stderr
        self.trials = self.report["trials"]
        self.findings = [(trial, item) for trial in self.trials for item in trial["findings"]]
        self.kinds = {finding["kind"] for _, finding in self.findings}
        self.verdicts = {trial["verdict"] for trial in self.trials}
        self.functions = {trial["function"] for trial in self.trials}
        self.specs = [trial["spec"] for trial in self.trials]
        self.gaps = {gap["kind"] for gap in self.report["gaps"]}

    def assert_clean(self):
        """Every fault fired and was judged, and nothing was found."""
        assert (self.status, self.kinds, self.gaps) == (0, set(), set()), self.text
        assert self.trials
        assert not self.verdicts & {"not-reached", "inconclusive", "unproven"}, self.text


@pytest.fixture(scope="session")
def sweep(product):
    return functools.partial(Sweep, product)


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default=Path("build"), help="the build folder")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name.startswith("test_gpu_") and not HAS_GPU:
            item.add_marker(pytest.mark.skip(reason="needs a GPU"))


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest, by status 77, that every test was skipped."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and "passed" not in reporter.stats:
        session.exitstatus = 77


@pytest.fixture(scope="session")
def product(pytestconfig):
    return Product(pytestconfig.getoption("build").resolve())
