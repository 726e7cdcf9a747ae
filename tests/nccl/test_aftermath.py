"""What follows an NCCL fault is what follows a real failure, on whichever device this runs."""

import pytest

ASYNC = "ncclAllReduce:1:async"
TEXT = "gpufault injected ncclSystemError at"


@pytest.mark.parametrize(
    ("spec", "words", "expected"),
    [
        (ASYNC, "dependants blocking", "0 0 0 600 600 0 0 0 1"),
        (ASYNC, "in_graph blocking", "0 0 0 0 600 0 0"),
        (ASYNC, "abandoned blocking", "0 6"),
        (ASYNC, "revoked blocking", "0 6 0 0 0 5 4 0"),
        (None, "configured blocking", "0 7"),
        ("ncclAllReduce:1:2", "twice blocking", "2 0 0 0 0"),
        ("ncclAllReduce:1:2", "twice non-blocking", "2 2 2 2 0"),
        (None, "bad_root blocking", "4 0 0 0 0"),
        (None, "bad_root non-blocking", "4 4 4 4 0"),
        ("ncclRecv:1:2", "grouped blocking", f"0 2 2 0 {TEXT} ncclRecv"),
        ("ncclGroupEnd:1:2", "grouped blocking", f"0 0 2 0 {TEXT} ncclGroupEnd"),
        ("ncclGroupEnd:1:2", "grouped non-blocking", f"0 0 2 2 {TEXT} ncclGroupEnd"),
    ],
)
def test_one_rank(product, spec, words, expected):
    result = product.run(spec, "nccl_aftermath", *words.split(), env={"NCCL_SOCKET_IFNAME": "lo"})
    if result.returncode == 77:
        pytest.skip("this NCCL lacks the function")
    assert (result.stdout.strip(), result.returncode) == (expected, 0), result.stderr
    assert "refuses" not in result.stderr


def test_a_shrink_that_aborts_recovers_from_an_asynchronous_error(product):
    result = product.run("ncclAllReduce:2:async:rank=0", "ranks", "shrink", "processes", 2)
    assert result.returncode == 0, result.stderr


def test_a_rank_that_is_killed_in_a_collective_is_a_remote_error(product):
    result = product.run("ncclAllReduce:2:kill:rank=1", "ranks", "bereaved", "processes", 2)
    assert result.stdout == "call 0, query 600, asynchronous error 6\nabort 0, synchronize 0\n"
