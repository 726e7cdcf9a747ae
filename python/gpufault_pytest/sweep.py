"""Sweeps one test with the gpufault command, and sums up the sweeps of a session."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

from gpufault_pytest import trial

TRIALS_PROPERTY = "gpufault_trials"


def _find_command() -> str:
    from gpufault._library import library_folder

    # The one that belongs to this injector; its folder is lib, lib64 or lib/x86_64-linux-gnu.
    beside = os.pathsep.join(str(folder / "bin") for folder in library_folder().parents[:2])
    command = shutil.which("gpufault", path=beside) or shutil.which("gpufault")
    return command or pytest.fail("cannot find the gpufault command; put it on PATH", pytrace=False)


def _flags(item: pytest.Item) -> list[str]:
    marked = [word for marker in item.iter_markers("gpufault_sweep") for word in marker.args]
    flags = [*item.config.option.gpufault_flags, *shlex.split(" ".join(marked))]
    if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
        flags.insert(0, f"--jobs={max(1, len(os.sched_getaffinity(0)) // int(workers))}")
    return flags


def _pytest_command(item: pytest.Item) -> list[str]:
    """`env` is part of it so that a finding's line to repeat it selects the same test."""
    plugins = item.config.pluginmanager
    return [
        "env",
        f"{trial.FILE_VARIABLE}={item.path}",
        f"{trial.TEST_VARIABLE}={item.nodeid}",
        *[sys.executable, "-m", "pytest", "--capture=no"],
        *(["--no-cov"] if plugins.has_plugin("_cov") else []),
        # pytest takes these from the arguments that name existing paths, which may be more by now.
        f"--rootdir={item.config.rootpath}",
        *([f"--config-file={item.config.inipath}"] if item.config.inipath else []),
        *map(str, item.config.invocation_params.args),
    ]


def _report_path(item: pytest.Item, scratch: str) -> Path:
    folder = item.config.invocation_params.dir / (item.config.option.gpufault_reports or scratch)
    folder.mkdir(parents=True, exist_ok=True)
    readable = re.sub(r"[^\w.]+", "_", item.nodeid, flags=re.ASCII)[-100:]
    return Path(folder, f"{readable}-{hashlib.sha256(item.nodeid.encode()).hexdigest()[:8]}.json")


def _wrong_results(trials: list[dict[str, Any]]) -> list[str]:
    """One text for each line whose fault led to a failed assertion, and to no finding."""
    found: dict[str, str] = {}
    for one in trials:
        failed = re.search(re.escape(trial.WRONG_RESULT) + "(.*)", one.get("output", ""))
        if not failed or one["findings"]:
            continue
        own = [frame for frame in one.get("stack", []) if not frame.get("foreign")]
        place = f"{own[0].get('file')}:{own[0].get('line')}" if own else one["function"]
        found.setdefault(
            place,
            f"{place}: error: the failure was swallowed, and then the assertion at {failed[1]} "
            f"failed\n   fault: {one['spec']}",
        )
    return list(found.values())


def run(item: pytest.Item) -> None:
    """Fails the test if its sweep finds something, or cannot judge it."""
    environment = {name: text for name, text in os.environ.items() if "PYTEST_XDIST" not in name}
    with tempfile.TemporaryDirectory() as scratch:
        path = _report_path(item, scratch)
        path.unlink(missing_ok=True)
        swept = subprocess.run(
            [_find_command(), "sweep", "--json", path, *_flags(item), "--", *_pytest_command(item)],
            cwd=item.config.invocation_params.dir,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        report = json.loads(path.read_bytes()) if path.exists() else {}
    trials = report.get("trials", [])
    is_marked = item.get_closest_marker("gpufault_sweep")
    if report and not (trials or report["gaps"] or is_marked):
        return  # it only asks about the device, or its calls are not among the chosen ones
    item.user_properties.append((TRIALS_PROPERTY, len(trials)))
    wrong = _wrong_results(trials)
    if swept.returncode or wrong:
        pytest.fail("\n".join([*wrong, swept.stdout]), pytrace=False)
    item.add_report_section("call", "gpufault", swept.stdout)


class Summary:
    """Counts from the tests' reports, which is all that xdist's controller sees."""

    def __init__(self) -> None:
        self.trials: list[int] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        count = dict(report.user_properties).get(TRIALS_PROPERTY)
        if report.when == "call" and isinstance(count, int):
            self.trials.append(count)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A run that was asked to sweep, and swept nothing, has proved nothing."""
        config = session.config
        is_asked = config.option.gpufault_sweep and not config.option.collectonly
        is_whole_run = not hasattr(config, "workerinput") and not os.environ.get("FAULT_RECORD")
        if is_asked and is_whole_run and not self.trials and session.exitstatus == 0:
            pytest.exit(
                "gpufault: no test has a GPU call to fail, so nothing was swept", returncode=125
            )

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.trials:
            terminalreporter.write_line(
                f"gpufault: swept {len(self.trials)} of the tests, in {sum(self.trials)} trials"
            )
