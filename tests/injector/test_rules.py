"""What each part of a rule does to a program."""

import subprocess

import pytest

TOO_MUCH = 1 << 44


@pytest.mark.parametrize(
    ("spec", "words", "expected"),
    [
        ("cudaMalloc", "malloc malloc", "2 0"),
        ("cudaMalloc:2-3", "many=5", "#2 #3 0"),
        ("cudaMalloc:4+", "many=5", "#4 #5 0"),
        ("cudaMalloc:2+3", "many=9", "#2 #5 #8 0"),
        ("cudaMalloc:7/2", "many=9", "#2 #7 0"),
        ("cudaMalloc:*:max=2:after=3", "many=9", "#4 #5 0"),
        ("cudaMalloc:*:after=2s", "malloc sleep=2100 malloc", "0 0 2"),
        ("cudaMalloc:1:0x2e", "malloc", "46"),
        ("cudaMalloc:1:cudaErrorUnknown", "malloc", "999"),
        (" CUDAMALLOC : 2 : OOM ;\r\n# a comment, with a comma\r\n", "malloc malloc", "0 2"),
        ("cudaMem*:2", "malloc memset memset", "0 0 1"),
        ("@alloc:2-3", "malloc host malloc malloc", "0 2 2 0"),
        ("@runtime:2:999", "malloc last sync", "0 0 999"),
        ("cudaMallocHost", "host", "2"),
        ("cudaMalloc:1:3,cudaMalloc:3:4", "malloc malloc malloc", "3 0 4"),
        ("cudaMalloc:2:2:size>=1KiB", "malloc=1024 malloc=1023 malloc=4096", "0 0 2"),
        ("cudaMalloc:*:2:size>8:size<10", "malloc=8 malloc=9 malloc=10", "0 2 0"),
        ("@launch:kernel=solver::second_kernel", "launch last launch=2 last", "0 0 0 701"),
        ("cudaMalloc:in=Grid::open", "malloc open malloc", "0 2 0"),
        ("cudaMalloc:1:2", "errno", "1"),
        ("cudaMalloc:2:2", "malloc malloc pointer", "0 2 0"),
        ("cudaMalloc:1:2:poison", "malloc pointer", "2 219"),
    ],
)
def test_rule(steps, spec, words, expected):
    result = steps(spec, words)
    assert (result.statuses, result.returncode) == (expected, 0), result.stderr


@pytest.mark.parametrize(
    ("spec", "words", "expected"),
    [
        ("cudaMalloc", "malloc peek sync thread last last", "2 2 0 0 2 0"),
        ("cudaMalloc", "malloc device=99 last last", "2 101 101 0"),
        ("cudaMalloc", "device=99 malloc last last", "101 2 2 0"),
        ("cudaSetDevice:1:46", f"device=0 malloc={TOO_MUCH} peek last last", "46 2 2 2 0"),
        ("cudaLaunchKernel:1:1", "launch sync last", "0 0 1"),
        ("cudaStreamQuery:1:600", "query last", "600 0"),
        ("@launch:2:1:kernel=first*", "device=99 launch last launch last", "101 0 101 0 1"),
    ],
)
def test_last_error(steps, spec, words, expected):
    assert steps(spec, words).statuses == expected


@pytest.mark.parametrize(
    ("spec", "words", "expected"),
    [
        ("cudaMalloc:1:700", "malloc malloc sync", "700 700 700"),
        ("cudaMalloc:1:700:transient", "malloc malloc sync", "700 0 0"),
        ("@launch:1:701:async", "launch last malloc sync sync", "0 0 0 701 0"),
        ("@launch:async:transient", "launch sync sync", "0 700 0"),
    ],
)
def test_sticky_error(steps, spec, words, expected):
    assert steps(spec, words).statuses == expected


def test_forked_child_counts_from_one_again(steps):
    result = steps("cudaMalloc:2:2", "malloc fork malloc malloc", flags=["--device=sim"])
    assert result.statuses == "0 0 0 2 0 2 0"


def test_device_filter_and_lost_context_are_per_device(steps):
    words = "malloc device=1 malloc malloc device=0 malloc"
    result = steps("cudaMalloc:1:fatal:device=1", words, flags=["--device=sim:2"])
    assert result.statuses == "0 0 700 700 0 0"


@pytest.mark.parametrize("variable", ["RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"])
def test_rank_filter_follows_the_launcher(steps, variable):
    assert steps("cudaMalloc:rank=1", "malloc", env={variable: 1}).statuses == "2"
    assert steps("cudaMalloc:rank=1", "malloc", env={variable: 0}).statuses == "0"


def test_delay_alone_lets_the_call_succeed(steps):
    assert steps("cudaMalloc:delay=1ms", "malloc").statuses == "0"
    assert steps("cudaMalloc:1:2:delay=1ms", "malloc").statuses == "2"


@pytest.mark.parametrize("option", ["hang", "delay=1h"])
def test_call_that_hangs_is_announced_first(steps, option):
    with pytest.raises(subprocess.TimeoutExpired) as stopped:
        steps(f"cudaMalloc:{option}", "malloc", timeout=2)
    assert b"at call 1 of rule" in stopped.value.stderr


def test_memory_cap(steps):
    half = 512 << 20
    words = f"total malloc={half} available malloc={half + 1} last malloc={half} available"
    result = steps(None, f"{words} free available malloc={half} host=64", flags=["--memory=1GiB"])
    assert result.statuses == "1024 0 512 2 2 0 0 0 512 0 0"


@pytest.mark.parametrize("outer", ["RANK", "SLURM_PROCID", "PMI_RANK"])
@pytest.mark.parametrize("inner", ["RANK", "OMPI_COMM_WORLD_RANK"])
def test_the_innermost_launcher_gives_the_rank(product, outer, inner):
    script = f"{inner}=1 {product.program('steps_static')} malloc; true"
    result = product.gpufault("run", "--spec=cudaMalloc:rank=1", "sh", "-c", script, env={outer: 2})
    assert (result.returncode, result.stdout) == (0, "2 ")


@pytest.mark.parametrize("variable", ["RANK", "SLURM_PROCID"])
def test_a_stray_variable_does_not_hide_a_communicator_s_rank(product, variable):
    words = ["ncclAllReduce:rank=1", "unasked", "ranks"]
    assert product.run(*words, flags=["--device=sim:2"], env={variable: 0}).stdout == "0 1"
