"""NCCL ranks meet, move data and fail as real ones do. The expected lines are a real GPU's."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

GAVE_UP = "abort 0, synchronize 0\n"
EXPECTED = {
    "collectives": "",
    "unattended": "",
    "split": "",
    "shrink": "",
    "idle": "call 0, query 600, asynchronous error 0\n" + GAVE_UP,
    "aborted": "call 0, query 600, asynchronous error 6\n" + GAVE_UP,
    "killed": "call 0, query 600, asynchronous error 6\n" + GAVE_UP,
    "watchdog": "aborting\ncudaStreamSynchronize(self->stream) -> 0\n",
}


def check(product, scenario, mode, ranks, device):
    result = product.run(None, "ranks", scenario, mode, ranks, flags=["--device", device])
    assert (result.returncode, result.stdout) == (0, EXPECTED[scenario]), result.stderr


@pytest.mark.parametrize("scenario", EXPECTED)
def test_two_processes_on_any_device(product, scenario):
    check(product, scenario, "processes", 2, "auto")


@pytest.mark.parametrize("scenario", EXPECTED)
def test_five_processes(product, scenario):
    check(product, scenario, "processes", 5, "sim")


@pytest.mark.parametrize("scenario", sorted(EXPECTED.keys() - {"killed"}))
def test_four_threads(product, scenario):
    check(product, scenario, "threads", 4, "sim:4")


def test_ranks_of_one_process_cannot_share_a_device(product):
    result = product.run(None, "ranks", "split", "threads", 2, flags=["--device", "sim"])
    assert result.returncode == 1
    assert "failed: ncclCommInitRank" in result.stderr


def sockets():
    """The simulated NCCL's sockets on this machine, as links in /proc name them."""
    rows = (line.split() for line in Path("/proc/net/unix").read_text().splitlines())
    return {f"socket:[{row[6]}]" for row in rows if "gpufault-nccl" in row[-1]}


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def sockets_of(pids):
    links = (link for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir())
    return {Path(os.path.realpath(link)).name for link in links} & sockets()


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def test_a_killed_job_leaves_nothing_behind(product):
    environment = product.environment(
        LD_PRELOAD=f"{os.environ.get('LD_PRELOAD', '')} {product.injector}",
        FAULT_DEVICE="sim",
        FAULT_SPEC="ncclAllReduce:1:hang",
    )
    command = [product.program("ranks"), "collectives", "processes", "3"]
    with subprocess.Popen(command, env=environment, start_new_session=True) as job:
        try:
            wait_for(lambda: len(children_of(job.pid)) == 3)
            children = children_of(job.pid)
            own = wait_for(lambda: sockets_of([job.pid, *children]))
            maps = "".join(Path(f"/proc/{child}/maps").read_text() for child in children)
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    assert "/dev/shm" not in maps
    wait_for(lambda: not sockets() & own)
