"""Trials are forked on a real GPU too, and are judged as restarted ones are."""

import pytest


@pytest.mark.parametrize("name", ["partial_construction", "unchecked_launch"])
def test_forks_agree_with_restarts(product, sweep, name):
    program = product.program(f"sweep.{name}.O2.cudart_static")
    forked, restarted = (
        sweep(program, flags=["--quick", "--engine", engine]) for engine in ("fork", "restart")
    )
    assert forked.kinds == restarted.kinds != set(), forked.text
    assert sum(trial["engine"] == "fork" for trial in forked.trials) > 1, forked.text
