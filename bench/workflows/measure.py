"""Runs one command of a build of gpufault, and measures it."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Words = Sequence[str | Path]


def slim(part: dict[str, Any]) -> dict[str, Any]:
    return {
        key: part[key] for key in ("trials", "test", "spec", "engine", "verdict") if key in part
    }


@dataclass(frozen=True)
class Cost:
    """Of a command and all that it started. A sweep's trials are as its report has them."""

    wall_s: float
    cpu_s: float
    peak_mib: float
    trials: list[dict[str, Any]] = field(default_factory=list)

    @property
    def forked(self) -> int:
        return sum(trial.get("engine") == "fork" for trial in self.trials)

    @property
    def verdicts(self) -> dict[tuple[str, str], str]:
        return {(trial.get("test", ""), trial["spec"]): trial["verdict"] for trial in self.trials}


@dataclass(frozen=True)
class Build:
    path: Path
    folder: Path  # in which commands run

    @property
    def injector(self) -> Path:
        return next(self.path.glob("lib*/libgpufault.so"))

    def once(self, words: Words, **variables: str | Path) -> Cost:
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        # A child's peak memory starts at ours, so that is reset.
        Path("/proc/self/clear_refs").write_text("5")
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            process = subprocess.Popen(
                words,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall_s = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            # A sweep may have findings, or be incomplete, and has then still done its work.
            if process.returncode not in ((0, 1, 125) if words[1] in ("sweep", "chaos") else (0,)):
                output.seek(0)
                said = output.read()[-2000:].decode(errors="replace")
                raise SystemExit(f"{' '.join(map(str, words))} failed:\n{said}")
        return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def best(self, words: Words, **variables: str | Path) -> Cost:
        """The cheapest of up to nine runs, in about a second of processor time."""
        costs = [self.once(words, **variables)]
        while len(costs) < 9 and sum(cost.cpu_s for cost in costs) < 1:
            costs.append(self.once(words, **variables))
        return min(costs, key=lambda cost: cost.cpu_s)

    def run(self, command: Words, *flags: str) -> Cost:
        """With no flags this is a plain run, which without a GPU needs the simulated device."""
        return self.best([self.path / "bin/gpufault", "run", *flags, "--", *command])

    def trials(self, verb: str, *words: str | Path) -> Cost:
        """Runs `sweep` or `chaos`."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            cost = self.once([self.path / "bin/gpufault", verb, f"--json={report}", *words])
            if not report.exists():
                raise SystemExit(f"gpufault {verb} {' '.join(map(str, words))} wrote no report")
            return replace(cost, trials=json.loads(report.read_text(), object_hook=slim)["trials"])
