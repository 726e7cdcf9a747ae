"""gpufault run, list and set, as a user types them."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

FAILS_SECOND = ["run", "--spec=cudaMalloc:2:2", "--"]


@pytest.fixture
def steps(product):
    return product.program("steps_static")


def test_help_and_version(product):
    assert product.gpufault("--version").stdout.startswith("gpufault ")
    assert "  run " in product.gpufault("--help").stdout
    assert "--allow-unfired" in product.gpufault("run", "--help").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("frobnicate", "there is no command"),
        ("run", "name a command"),
        ("run --frobnicate true", "Unknown option"),
        ("run --spec= true", "has no rule"),
        ("run --spec=cudaMalloc:0 true", "counted from 1"),
        ("run --device=sim:0 true", "is not a device"),
        ("run --spec=cudaMalloc true", "no process loaded a GPU library"),
        ("run --spec=cudaMalloc:5% true", "no process loaded a GPU library"),
        ("run true --spec cudaMalloc", "flags after 'true' go to it"),
        ("run --spec-file=/dev/null true", "has no rule"),
        ("run --log=/no/such/log true", "cannot write the fault log"),
        ("list cudaFrea", "did you mean cudaFree?"),
        ("set 1", "give a process id and a spec"),
    ],
)
def test_own_failure_is_125(product, words, message):
    result = product.gpufault(*words.split())
    assert result.returncode == 125
    assert message in result.stderr


def test_exits_as_the_command_does(product, tmp_path):
    assert product.gpufault("run", "sh", "-c", "exit 7").returncode == 7
    assert product.gpufault("run", "sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM
    assert product.gpufault("run", tmp_path / "missing").returncode == 127
    assert product.gpufault("run", __file__).returncode == 126


def test_allow_unfired(product, steps):
    assert product.gpufault("run", "--allow-unfired", "--spec=cudaFree", steps).returncode == 0


def test_spec_from_the_environment_a_file_and_flags(product, steps, tmp_path):
    rules = tmp_path / "rules"
    rules.write_bytes(b"\xef\xbb\xbf# faults\r\n\r\ncudaMalloc:1:3  # the first\r\n")
    variables = {"FAULT_SPEC": "cudaMalloc:2:4"}
    assert product.gpufault("run", steps, "malloc", "malloc", env=variables).stdout == "0 4 "
    flags = ["--spec-file", rules, "--spec", "cudaMalloc:2:5"]
    assert (
        product.gpufault("run", *flags, steps, "malloc", "malloc", env=variables).stdout == "3 5 "
    )


def test_spec_too_long_for_the_environment(product, steps, tmp_path):
    rules = tmp_path / "rules"
    rules.write_text("cudaMalloc:" + "/".join(map(str, range(2, 200000, 2))))
    assert product.gpufault("run", "--spec-file", rules, steps, "many=4").stdout == "#2 #4 0 "


def test_through_other_programs(product, steps, tmp_path):
    makefile = tmp_path / "Makefile"
    makefile.write_text(f"all:\n\t@{steps} malloc malloc\n")
    for launcher in (
        ["sh", "-c", f"{steps} malloc malloc; true"],
        ["env", steps, "malloc", "malloc"],
        [sys.executable, "-c", f"import subprocess; subprocess.run(['{steps}'] + ['malloc'] * 2)"],
        ["make", "-sf", makefile],
    ):
        result = product.gpufault(*FAILS_SECOND, *launcher)
        assert (result.stdout, result.returncode) == ("0 2 ", 0), launcher


def test_from_a_folder_with_a_space(product, steps, tmp_path):
    prefix = tmp_path / "my tools"
    for file in (product.command, product.injector):
        copy = prefix / file.relative_to(product.build)
        copy.parent.mkdir(parents=True)
        shutil.copy(file, copy)
    result = product.start(prefix / "bin/gpufault", *FAILS_SECOND, steps, "malloc", "malloc")
    assert result.stdout == "0 2 "


def test_no_leaks(product, steps):
    assert product.gpufault("run", "--no-leaks", steps, "malloc", "free").returncode == 0
    leaky = product.gpufault("run", "--no-leaks", steps, "open")
    assert leaky.returncode == 125
    assert "leaked device memory of 8 bytes from cudaMalloc in solver::Grid::open" in leaky.stderr


def test_list(product):
    assert "@collective" in product.gpufault("list").stdout
    assert "cuMemAlloc" in product.gpufault("list", "@alloc").stdout.split()
    described = product.gpufault("list", "cublassgemm").stdout
    assert "cublasSgemm_v2 cublasSgemm_v2_64" in described
    assert "13  CUBLAS_STATUS_EXECUTION_FAILED  (auto)" in described


class Service:
    """A program that waits for a line before each of its allocations."""

    def __init__(self, product, *flags):
        words = ["sync", "line", "malloc", "line", "malloc", "line", "malloc"]
        self.process = subprocess.Popen(
            [product.command, "run", *flags, "sh", "-c", 'echo $$; exec "$@"', "sh"]
            + [product.program("steps_static"), *words],
            env=product.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.pid = int(self.process.stdout.readline())
        self.process.stdout.readline()

    def allocate(self):
        print(file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline().split()[1])


def test_set_changes_the_rules_of_a_running_process(product):
    service = Service(product, "--control")
    with service.process:
        assert product.gpufault("set", service.pid, "cudaMalloc:*:46").returncode == 0
        assert service.allocate() == 46
        refused = product.gpufault("set", service.pid, "cudaMaloc")
        assert refused.returncode == 125
        assert "keeps its old rules" in refused.stderr
        assert service.allocate() == 46
        assert product.gpufault("set", service.pid, "").returncode == 0
        assert service.allocate() == 0


def test_set_is_off_unless_asked_for(product):
    service = Service(product)
    with service.process:
        assert "takes no new rules" in product.gpufault("set", service.pid, "cudaMalloc").stderr
        assert service.allocate() == 0
        service.process.terminate()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to become another user")
def test_set_is_refused_to_another_user(product):
    service = Service(product, "--control")
    with service.process, product.command.open("rb") as command:
        # By descriptor, since that user may not be able to reach the build folder.
        words = [f"/proc/self/fd/{command.fileno()}", "set", service.pid, "cudaMalloc"]
        refused = product.start(*words, user=65534, pass_fds=[command.fileno()])
        assert "belongs to another user" in refused.stderr
        assert service.allocate() == 0
        service.process.terminate()


def test_a_run_with_no_rule_says_so(product):
    result = product.gpufault("run", "--", "echo", "--spec", "-j1")
    assert (result.returncode, result.stdout) == (0, "--spec -j1\n")
    assert "no rule was given" in result.stderr


def test_a_random_rule_must_see_a_call(product, steps):
    rare = "0.0000001%"
    assert product.gpufault("run", f"--spec=cudaMalloc:{rare}", steps, "malloc").returncode == 0
    assert product.gpufault("run", f"--spec=cudaMemset:{rare}", steps, "malloc").returncode == 125
