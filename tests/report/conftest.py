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


@pytest.fixture
def large_sweep(tmp_path):
    """A project of 60 files with 3,000 calls in every state, and sources to match."""
    sweep = {"schema": 2, "device": "sim", "sites": [], "trials": [], "calls": []}
    sweep["clean_runs"] = [{"command": ["./large"]}]
    template = "void engine::run<" + "std::pair<int, long>, " * 30 + "float>(float*)"
    for number in range(60):
        path = tmp_path / f"src/{'nested/' * (number % 9)}part_{number}.cu"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [
            f"    CHECK(cudaMalloc(&buffer_{line}, {'size * ' * (line % 30)}1));"
            for line in range(600)
        ]
        path.write_text("\n".join(lines))
        for line in range(1, 600, 12):
            frame = {
                "file": str(path),
                "line": line,
                "source": lines[line - 1],
                "function": template,
            }
            call = {"function": "cudaMalloc", "stack": [frame]}
            sweep["calls"].append(call)
            index = len(sweep["calls"])
            if index % 4 == 0:
                continue
            sweep["sites"].append(call | {"id": f"{index:012x}"})
            kinds = {1: ["leak"], 2: ["crashed"]}.get(index % 100, [])
            trial = call | {
                "site": f"{index:012x}",
                "spec": f"cudaMalloc:1:2:site={index:012x}",
                "verdict": "unproven" if index % 50 == 7 else "reported",
                "findings": [{"kind": kind, "message": f"it went {kind}"} for kind in kinds],
            }
            sweep["trials"] += [trial] * (index % 31 != 3)
    return sweep


@pytest.fixture(scope="session")
def compile_c(product):
    """Builds a C file with the static runtime."""

    def run(source, program, *flags):
        toolkit = product.toolkit
        libraries = [f"-L{toolkit}/lib64", f"-L{toolkit}/lib", "-lcudart_static", "-lstdc++"]
        product.start(
            "cc", *flags, source, f"-I{toolkit}/include", *libraries, "-o", program, check=True
        )
        return program

    return run
