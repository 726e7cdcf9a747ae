"""Runs `gpufault sweep`, and reads its JSON report."""

import functools
import json
import tempfile
from pathlib import Path

import pytest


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
        self.functions = {trial["function"] for trial in self.trials}
        self.specs = [trial["spec"] for trial in self.trials]
        self.gaps = {gap["kind"] for gap in self.report["gaps"]}

    def assert_clean(self):
        """Every fault fired and was judged, and nothing was found."""
        assert (self.status, self.kinds, self.gaps) == (0, set(), set()), self.text
        assert self.trials
        assert not self.verdicts & {"not-reached", "inconclusive"}, self.text


@pytest.fixture(scope="session")
def sweep(product):
    return functools.partial(Sweep, product)
