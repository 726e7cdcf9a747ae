#!/usr/bin/env python3
"""Times what users run: run, sweep, --ctest, chaos, the C API and pytest.

Each row gives wall and processor time, and the processor time as a multiple of a plain run's.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Build, Cost, Words

SOURCE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Row:
    title: str
    measure: Callable[[Build], Cost]
    plain: Callable[[Build], Cost] | None = None


@dataclass(frozen=True)
class Setting:
    programs: Path
    folder: Path
    large: bool
    jobs: str
    python: str | None

    def sites(self, bits: int, rounds: int = 1) -> list[str | Path]:
        return [self.programs / "bench_sites", str(bits), str(rounds)]

    def sweep(self, title: str, command: Words, *flags: str) -> Row:
        return Row(
            title,
            lambda build: build.trials("sweep", self.jobs, *flags, "--", *command),
            lambda build: build.run(command, *(f for f in flags if f.startswith("--device"))),
        )

    def chaos(self, title: str, command: Words, runs: int) -> Row:
        return Row(
            f"{title}, {runs} runs",
            lambda build: build.trials("chaos", self.jobs, f"--runs={runs}", "--", *command),
            lambda build: build.run(command),
        )

    def ctest(self, title: str, suite: Path) -> Row:
        return Row(
            title,
            lambda build: build.trials("sweep", self.jobs, "--ctest", suite),
            lambda build: build.run(["ctest", "--test-dir", suite]),
        )


def under_a_rule(title: str, command: Words) -> Row:
    flags = ["--spec=cudaGetDevice:1000000000:2", "--allow-unfired"]
    return Row(title, lambda build: build.run(command, *flags), lambda build: build.run(command))


def run_rows(setting: Setting) -> Iterator[Row]:
    yield Row("start and end", lambda build: build.run(setting.sites(0)))
    yield under_a_rule("a million calls under a rule", setting.sites(7, 8000))

    def recorded(build: Build) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            words: Words = [build.path / "bin/gpufault", "run", "--", *setting.sites(7, 8000)]
            return build.best(words, FAULT_RECORD=folder)

    yield Row("the same, recorded", recorded, lambda build: build.run(setting.sites(7, 8000)))


def sweep_rows(setting: Setting) -> Iterator[Row]:
    for bits in (6, 10, 14) if setting.large else (6, 10):
        yield setting.sweep(f"{2**bits} sites", setting.sites(bits), "--quick")
    products: Words = [setting.programs / "bench_products", "6" if setting.large else "3"]
    yield setting.sweep("cuBLAS", products, "--quick")
    yield setting.sweep("cuBLAS, by restart", products, "--quick", "--engine=restart")


def fork_rows(setting: Setting) -> Iterator[Row]:
    program = " ".join(map(str, setting.sites(7)))
    script = setting.folder / "run.cmake"
    script.write_text(f"execute_process(COMMAND {program} COMMAND_ERROR_IS_FATAL ANY)")
    commands: dict[str, Words] = {
        "sh -c": ["sh", "-c", f"{program} || exit 1"],
        "env": ["env", "A=b", *setting.sites(7)],
        "timeout": ["timeout", "600", *setting.sites(7)],
        "cmake -P": ["cmake", "-P", script],
        "a log file": [*setting.sites(7), "log"],
        "a busy thread": [*setting.sites(7), "thread"],
    }
    for title, command in commands.items():
        yield setting.sweep(title, command, "--quick")


def ctest_rows(setting: Setting) -> Iterator[Row]:
    for count in (4, 40) if setting.large else (4,):
        suite = setting.folder / f"suite-{count}"
        suite.mkdir()
        program = setting.programs / "bench_products"
        tests = (f'add_test(t{index} "{program}" {1 + index % 4})\n' for index in range(count))
        (suite / "CTestTestfile.cmake").write_text("".join(tests))
        yield setting.ctest(f"{count} tests", suite)


def chaos_rows(setting: Setting) -> Iterator[Row]:
    for runs in (10, 100) if setting.large else (10,):
        yield setting.chaos("cuBLAS", [setting.programs / "bench_products", "3"], runs)


def api_rows(setting: Setting) -> Iterator[Row]:
    def loop(calls: int) -> Row:
        command: Words = [setting.programs / "bench_api", str(calls)]
        return Row(
            f"each of {calls} calls in turn",
            lambda build: build.best(command, LD_PRELOAD=build.injector, FAULT_DEVICE="auto"),
        )

    yield from map(loop, (10, 1000))


PYTEST_FILE = """
import ctypes, pytest
runtime = ctypes.CDLL("libcudart.so.13")

@pytest.mark.parametrize("case", range({count}))
def test_allocation(case, {fixture}):
    {arm}
    assert runtime.cudaMalloc(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(64)) == {status}
    runtime.cudaGetLastError()
"""


def pytest_rows(setting: Setting) -> Iterator[Row]:
    def suite(count: int, has_faults: bool) -> Callable[[Build], Cost]:
        path = setting.folder / f"test_{count}_{has_faults}.py"
        fixture, arm = (
            ("gpu_faults", 'gpu_faults.arm("cudaMalloc:1:2")') if has_faults else ("", "")
        )
        path.write_text(
            PYTEST_FILE.format(count=count, fixture=fixture, arm=arm, status=2 * has_faults)
        )
        plugin = ["-p", "gpufault.pytest_plugin"] if has_faults else []
        return lambda build: build.best(
            [
                build.path / "bin/gpufault",
                "run",
                "--",
                sys.executable,
                "-m",
                "pytest",
                *plugin,
                path,
            ],
            PYTHONPATH=build.path.parent / "python",
            FAULT_LIBRARY=build.injector,
        )

    for count in (10, 1000):
        yield Row(f"{count} tests with a fault each", suite(count, True), suite(count, False))


def pytorch_rows(setting: Setting) -> Iterator[Row]:
    if setting.python:
        examples = SOURCE / "examples/18_pytorch"
        yield setting.sweep("train.py", [setting.python, examples / "train.py"])
        yield setting.sweep(
            "allocations.py", [setting.python, SOURCE / "bench/workflows/allocations.py"]
        )
        if setting.large:
            launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
            launcher.append("--local-addr=127.0.0.1")
            command: Words = [setting.python, *launcher, examples / "two_ranks.py"]
            yield setting.sweep("two_ranks.py", command, "--device=sim:2")


SECTIONS = {
    "run": run_rows,
    "sweep": sweep_rows,
    "fork": fork_rows,
    "ctest": ctest_rows,
    "chaos": chaos_rows,
    "api": api_rows,
    "pytest": pytest_rows,
    "pytorch": pytorch_rows,
}


def given_rows(setting: Setting, command: list[str], suite: Path | None) -> Iterator[Row]:
    if suite:
        yield setting.ctest("sweep --ctest", suite.resolve())
    if command:
        yield under_a_rule("run", command)
        yield setting.sweep("sweep", command)
        yield setting.sweep("sweep by restart", command, "--engine=restart")
        yield setting.chaos("chaos", command, 10)


def show(row: Row, build: Build, other: Build | None) -> Cost:
    cost = row.measure(build)
    line = f"  {row.title:32}{cost.wall_s:8.3f} s{cost.cpu_s:8.3f} s CPU{cost.peak_mib:6.0f} MiB"
    if row.plain:
        line += f"{cost.cpu_s / row.plain(build).cpu_s:8.2f} plain runs"
    if cost.trials:
        each_ms = cost.cpu_s / len(cost.trials) * 1000
        line += f"; {len(cost.trials)} trials, {cost.forked} forked, {each_ms:.2f} ms each"
    if other:
        earlier = row.measure(other)
        line += f"; {cost.cpu_s / earlier.cpu_s:.2f} of the other build's"
        line += f" {len(earlier.trials)} trials" if earlier.trials else ""
    print(line, flush=True)
    return cost


def show_all(title: str, rows: Iterator[Row], build: Build, other: Build | None) -> None:
    print(title, flush=True)
    before = None
    for row in rows:
        cost = show(row, build, other)
        if row.title.endswith("by restart") and before and before.verdicts != cost.verdicts:
            raise SystemExit("the engines gave different verdicts")
        before = cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="just this section")
    parser.add_argument("--large", action="store_true", help="add the large inputs")
    parser.add_argument("--jobs", type=int, default=1, help="for sweeps and chaos runs")
    parser.add_argument("--against", type=Path, help="another build folder, to compare with")
    parser.add_argument("--python", help="a Python that has PyTorch")
    parser.add_argument("--ctest", type=Path, help="time this CTest suite instead")
    parser.add_argument("command", nargs="*", help="after --: time this command instead")
    given = parser.parse_intermixed_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path.cwd() if given.command else Path(name)
        build = Build(given.build.resolve(), folder)
        other = Build(given.against.resolve(), folder) if given.against else None
        programs = build.path / "tests/bin"
        setting = Setting(programs, Path(name), given.large, f"-j{given.jobs}", given.python)
        if given.command or given.ctest:
            show_all("given", given_rows(setting, given.command, given.ctest), build, other)
            return
        for section in given.only or SECTIONS:
            show_all(section, SECTIONS[section](setting), build, other)


if __name__ == "__main__":
    main()
