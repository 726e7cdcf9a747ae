"""The kept sample of a sweep, and a way to run `gpufault report` on variations of it."""

import json
from pathlib import Path

import pytest

# Markup, shell syntax, terminal escapes and characters that XML cannot hold.
AWKWARD = "<b x=\"1\">&amp; ]]> '$(id)' `id` %s \x1b]0;title\x07 \x01\x85\uffff\r\n::error::é"


@pytest.fixture
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture
def sweep(samples):
    return json.loads((samples / "schema-1.json").read_text())


@pytest.fixture
def clean_sweep(sweep):
    """The sample's first trial, which aborted, and the one with a note."""
    return sweep | {
        "trials": [sweep["trials"][0], sweep["trials"][6]],
        "gaps": [],
        "unmodelled": [],
    }


@pytest.fixture
def awkward_sweep(sweep):
    """The sample with awkward text added to every string that a program can choose."""

    def spoil(value, key=None):
        if isinstance(value, dict):
            return {name: spoil(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [spoil(item, key) for item in value]
        is_free_text = isinstance(value, str) and key not in {"kind", "verdict", "engine", "mode"}
        return value + AWKWARD if is_free_text else value

    return spoil(sweep)


@pytest.fixture
def report(product, tmp_path):
    """Runs the command in a new folder. A dictionary among its words is saved as a file."""

    def run(*words, **options):
        words = list(words)
        for index, word in enumerate(words):
            if isinstance(word, dict):
                words[index] = f"input{index}.json"
                (tmp_path / words[index]).write_text(json.dumps(word))
        return product.gpufault("report", *words, cwd=tmp_path, **options)

    return run
