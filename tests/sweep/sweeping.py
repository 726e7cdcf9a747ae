"""Runs `gpufault sweep`, and reads its JSON report."""

import json
import tempfile
from pathlib import Path


class Sweep:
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
        self.gaps = {gap["kind"] for gap in self.report["gaps"]}


def lines_of(stack, source):
    """The lines of the file `source` that are on `stack`."""
    return {frame["line"] for frame in stack if Path(frame.get("file", "")).name == source.name}
