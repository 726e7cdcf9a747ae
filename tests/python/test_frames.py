"""Sites, rules and findings have Python's files, lines and functions."""

import sys
from pathlib import Path

import pytest

SERVER = """
    import runtime, threading

    class Größe:
        def __init__(self):
            runtime.allocate()

    def produce():
        yield runtime.allocate()

    class Server:
        def handle(self):
            list(produce())

    def attempt(name, function):
        try:
            function()
        except MemoryError:
            print(name)

    for _ in range(300):  # until the interpreter has specialised its calls
        attempt("init", lambda: Größe())
    attempt("handle", Server().handle)
    thread = threading.Thread(target=attempt, args=("thread", lambda: runtime.allocate()))
    thread.start()
    thread.join()
"""


def own_lines(stack):
    own = [frame for frame in stack if not frame.get("foreign")]
    return [(Path(frame["file"]).name, frame["line"], frame["function"]) for frame in own]


def test_offsets_are_those_of_the_headers(product, interpreter, tmp_path):
    asked = "import sysconfig as s; print(s.get_path('include'), s.get_python_version(), sep='\\n')"
    include, version = product.start(interpreter, "-c", asked).stdout.splitlines()
    if not Path(include, "Python.h").exists():
        pytest.skip("needs Python's headers")
    built = product.start(
        *[product.setting("CMAKE_C_COMPILER"), "-o", tmp_path / "check", "-I", include],
        Path(__file__).with_name("layout_check.c"),
    )
    assert built.returncode == 0, built.stderr
    assert product.start(tmp_path / "check").stdout == version + "\n"


@pytest.mark.parametrize(
    ("rule", "failed"),
    [
        ("*:in=Server.handle", "handle"),
        ("*:in=server.server.HANDLE", "handle"),
        ("*:in=produce", "handle"),
        ("*:at=server.py:12", "handle"),
        ("*:at=server.py:23", "thread"),
        ("300:at=server.py:5", "init"),
        ("300:in=Größe.__init__", "init"),
        ("*:at=erver.py:12", ""),
        ("*:in=andle", ""),
    ],
)
def test_rule_names_python_code(product, interpreter, write, options, rule, failed):
    command = [interpreter, write("server.py", SERVER)]
    ran = product.gpufault("run", "--spec", f"cudaMalloc:{rule}", "--", *command, **options)
    assert (ran.stdout.strip(), ran.returncode) == (failed, 0 if failed else 125), ran.stderr


def test_each_line_is_a_site_and_its_rule_repeats(product, sweep, interpreter, write, options):
    source = """
        import runtime, twice
        def load():
            runtime.allocate()
        load()
        load()
        twice.allocate()
    """
    write(
        "site-packages/twice.py", "import runtime\ndef allocate():\n" + " runtime.allocate()\n" * 2
    )
    command = [interpreter, write("app.py", source)]
    result = sweep(*command, flags=["--quick"], **options)
    result.assert_clean()
    assert sorted(own_lines(trial["stack"]) for trial in result.trials) == [
        [("app.py", 3, "load"), ("app.py", 4, "<module>")],
        [("app.py", 3, "load"), ("app.py", 5, "<module>")],
        [("app.py", 6, "<module>")],
    ]
    [last] = [trial for trial in result.trials if own_lines(trial["stack"])[0][1] == 6]
    repeated = product.gpufault("run", "--spec", last["spec"], "--", *command, **options)
    assert 'app.py", line 6' in repeated.stderr


def test_own_package_has_a_site_for_each_of_its_lines(sweep, write, options):
    write("site-packages/twice.py", "import runtime\n" + "runtime.allocate()\n" * 2)
    command = [sys.executable, write("app.py", "import twice")]
    result = sweep(*command, flags=["--quick", "--own=*/twice.py"], **options)
    lines = sorted(own_lines(trial["stack"])[0][:2] for trial in result.trials)
    assert lines == [("twice.py", 2), ("twice.py", 3)]


def test_users_line_survives_a_deep_package(sweep, write, options):
    source = "import runtime\ndef down(n): return down(n - 1) if n else runtime.allocate()"
    write("site-packages/deep.py", source)
    script = write("app.py", "import deep\ndeep.down(500)\ndeep.down(500)")
    result = sweep(sys.executable, script, flags=["--quick"], **options)
    assert sorted(own_lines(trial["stack"])[0][1] for trial in result.trials) == [2, 3]


def test_fault_says_which_line_it_met(product, interpreter, write, options):
    source = """
        import contextlib, gpufault, runtime
        gpufault.arm("cudaMalloc")
        with contextlib.suppress(MemoryError):
            runtime.allocate()
        print(gpufault.faults()[0].where)
    """
    ran = product.start(interpreter, write("app.py", source), **options)
    assert ran.stdout == "<module> (app.py:4)\n", ran.stderr
