"""Faults whose effect outlasts their call. The expected statuses are an H200's."""

import json
import signal
import sys

import pytest


def statuses(product, spec, scenario, *flags):
    result = product.run(spec, "lasting_faults", scenario, flags=flags)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize(
    ("spec", "scenario", "expected"),
    [
        (None, "queued", "0 0 0 0 0 0 1 0 0 0"),
        ("@launch:async", "queued", "0 0 0 0 0 700 0 700 700 700"),
        ("@launch:1:719:async", "queued", "0 0 0 0 0 719 0 719 719 719"),
        (None, "copies", "0 0 0 7"),
        ("@launch:async", "copies", "0 0 700 1"),
        ("@runtime:nodevice", "runtime", "100 -7 100 100 100 100 100 100 100 1 0 0 1"),
        ("cudaGetDeviceCount:1:100", "runtime", "100 -7 100 100 100 100 100 100 100 1 0 0 1"),
        ("cudaGetDeviceCount:1:100:transient", "runtime", "100 -7 100 0 0 0 0 0 0 0 0 0 1"),
        ("cudaGetDeviceCount:1:35", "runtime", "35 -7 35 35 35 35 35 35 35 1 0 0 0"),
        ("cuInit:NoDevice", "driver", "100 3 0 1 100"),
        ("cuInit:nodriver", "driver", "34 34 34 0 35"),
        ("cuInit:1:35", "driver", "35 35 35 0 35"),
        ("cudaHostRegister:1:712", "register", "712 0"),
        ("@runtime:expected", "register", "712 0"),
        ("cudaHostRegister:1:1", "register", "1 713"),
        ("cudaMalloc:stays", "memory", "2 0 2 2 2 0 0"),
        ("cudaMallocHost:1:oom:stays", "memory", "0 2 0 0 0 2 0"),
        ("cudaMallocAsync:stays", "memory", "0 0 2 2 2 0 0"),
    ],
)
def test_aftermath(product, spec, scenario, expected):
    assert statuses(product, spec, scenario) == expected


def test_no_driver_is_as_on_a_machine_without_one(product):
    if product.has_gpu:
        pytest.skip("needs a machine with no driver")
    stubs = next(product.toolkit.glob("**/stubs/libcuda.so"))
    folder = product.build / "tests/stub_driver"
    folder.mkdir(exist_ok=True)
    (folder / "libcuda.so.1").unlink(missing_ok=True)
    (folder / "libcuda.so.1").symlink_to(stubs)
    program = product.program("lasting_faults")
    real = product.start(program, "runtime", env={"LD_PRELOAD": folder / "libcuda.so.1"})
    assert statuses(product, "@runtime:1:34", "runtime") == real.stdout.strip()


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("cudaDeviceEnablePeerAccess:1:704", "704 704 0 0"),
        ("cudaDeviceDisablePeerAccess:1:705", "0 0 705 0"),
    ],
)
def test_state_matches_an_expected_status(product, spec, expected):
    assert statuses(product, spec, "peers", "--device", "sim:2") == expected


def test_memory_stays_short_at_other_sites_and_is_logged_once(steps, tmp_path):
    log = tmp_path / "log"
    words = "malloc open malloc host open"
    result = steps("cudaMalloc:in=Grid::open:stays", words, flags=["--log", log])
    assert result.statuses == "0 2 2 0 2"
    assert len(log.read_text().splitlines()) == 1
    assert steps(None, words, flags=["--replay", log]).statuses == result.statuses


# The interpreter takes another way through its own code in the second round, as it does in any loop
# once it has specialised an instruction.
SCRIPT = """import ctypes, functools, sys
step = ctypes.CDLL(sys.argv[1]).run_step
for call in step, functools.partial(step), step:
    call(b"retrying")
class Server:
    def handle(self):
        step(b"retrying")
Server().handle()
step(b"malloc")
"""


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("@alloc:2:oom", "0 0 0 0 0"),
        ("@alloc:2:oom:retries", "0 1 0 0 0"),
        ("@alloc:1/3:oom:retries", "1 0 1 0 0"),
        ("@alloc:*:oom:retries:at=my script.py:4", "1 1 1 0 0"),
        ("@alloc:oom:in=Server.handle:retries", "0 0 0 1 0"),
    ],
)
def test_retries_fail_until_the_error_reaches_the_script(product, tmp_path, spec, expected):
    script = tmp_path / "my script.py"
    script.write_text(SCRIPT)
    plugin = product.program("steps_plugin.so")
    result = product.gpufault("run", "--spec", spec, "--", sys.executable, script, plugin)
    assert (result.stdout.strip(), result.returncode) == (expected, 0), result.stderr


def test_groups_leave_out_what_cannot_fail(product):
    for group in ("@nccl", "nccl*"):
        names = product.gpufault("list", group).stdout.split()
        assert "ncclGroupEnd" in names
        assert not {"ncclGroupStart", "ncclGetVersion"} & set(names)
    assert "cannot really fail" in product.gpufault("list", "ncclGroupStart").stdout


def test_kill_is_logged_first(steps, tmp_path):
    log = tmp_path / "log"
    result = steps("cudaMalloc:2:kill", "malloc line malloc malloc", flags=["--log", log], input="")
    assert result.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)
    assert result.statuses == "0"
    assert "cudaMalloc kills the process" in result.stderr
    assert json.loads(log.read_text())["spec"] == "cudaMalloc:2:kill"


def test_two_rules_with_sites(steps, tmp_path):
    log = tmp_path / "log"
    words = "malloc open malloc open"
    steps("cudaMalloc:1-2", words, flags=["--log", log])
    first, second = (json.loads(line)["site"] for line in log.read_text().splitlines())
    spec = f"cudaMalloc:2:46:site={first},cudaMalloc:1:oom:site={second}"
    assert steps(spec, words).statuses == "0 2 46 0"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("cudaMalloc:1:oom:kill", "gets no status"),
        ("cudaMalloc:stays:transient", "contradicts"),
        ("cudaMalloc:stays:retries", "contradicts"),
        ("cudaMemcpy:stays", "does not apply"),
        ("cublasCreate:nodevice", "only the runtime and the driver"),
        ("cudaMalloc:nodevise", "nodevice"),
        ("cudaMalloc:expected", "no status that programs expect"),
        ("@launch:nodriver:async", "never arrives later"),
        ("cudaMalloc:at=train.py:0", "a line from 1"),
        ("cudaMalloc:at=:3", "a file and a line"),
    ],
)
def test_refused(steps, spec, message):
    result = steps(spec, "malloc")
    assert result.returncode == 125
    assert message in result.stderr
