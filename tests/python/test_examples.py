"""A default sweep tells the buggy version of each PyTorch example from the fixed one."""

import sys

import pytest

pytestmark = pytest.mark.needs("torch")

# The finding's kind, and text in a line of the script that it names.
BUGS = {
    "back_off": ("leak", "retry_inside_except(rows, batch // 2)"),
    "server": ("dead-retry", "self.handle(request)"),
    "checkpoint": ("lasting-damage", "torch.save(weights, PATH)"),
    "fallback": ("changed-result", "chunk.to(device)"),
    "two_ranks": ("hung", "weights.clone()"),
}
LOOPBACK = {"NCCL_SOCKET_IFNAME": "lo", "GLOO_SOCKET_IFNAME": "lo"}


@pytest.fixture(params=BUGS)
def example(request):
    return request.param


@pytest.fixture
def sweep_example(product, sweep, tmp_path, example):
    def run(*words):
        command, flags = [sys.executable], []
        if example == "two_ranks":
            command += ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
            command += ["--nproc-per-node=2"]
            # Each trial starts three interpreters, so only the fixed twin gets every fault.
            flags += ["--device=sim:2", *([] if words else ["--only=@alloc"])]
        script = product.source / f"examples/18_pytorch/{example}.py"
        return sweep(*command, script, *words, flags=flags, cwd=tmp_path, env=LOOPBACK, timeout=900)

    return run


def test_bug_is_found_at_its_line(sweep_example, example):
    kind, text = BUGS[example]
    result = sweep_example()
    assert (result.status, result.kinds) == (1, {kind}), result.text
    stacks = [trial["stack"] for trial, _ in result.findings]
    stacks += [place["stack"] for _, finding in result.findings for place in finding["locations"]]
    lines = [frame.get("source", "") for stack in stacks for frame in stack]
    assert any(text in line for line in lines), result.text


def test_fixed_twin_is_clean(sweep_example):
    sweep_example("--fixed").assert_clean()
