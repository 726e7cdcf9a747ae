"""Trials are forked on a real GPU too, and are judged as restarted ones are."""

import pytest


@pytest.mark.parametrize(
    ("name", "least"),
    [("partial_construction", 3), ("unchecked_launch", 2), ("kernel_gets_null", 1)],
)
def test_forks_agree_with_restarts(product, sweep, name, least):
    program = product.program(f"sweep.{name}.O2.cudart_static")
    forked, restarted = (
        sweep(program, flags=["--quick", "--engine", engine]) for engine in ("fork", "restart")
    )
    assert forked.kinds == restarted.kinds != set(), forked.text
    assert sum(trial["engine"] == "fork" for trial in forked.trials) >= least, forked.text
