"""Only a proven wait is a hang."""

import pytest

FLAGS = ["--quick", "--only=cudaMalloc", "--timeout=600ms"]


def test_deadlock_is_proven_behind_a_wrapper_that_polls(product, sweep, tmp_path):
    script = tmp_path / "run.cmake"
    script.write_text(f"execute_process(COMMAND {product.program('waits')} deadlocks)")
    assert sweep("cmake", "-P", script, flags=FLAGS).verdicts == {"hung"}


@pytest.mark.parametrize("way", ["backs_off", "dozes"])
def test_run_that_may_yet_end_is_not_judged(product, sweep, way):
    result = sweep(product.program("waits"), way, flags=FLAGS)
    assert (result.verdicts, result.kinds) == ({"inconclusive"}, set())
    assert "--timeout" in result.text


def test_too_many_processes_are_refused(product):
    result = product.gpufault("sweep", "--device=sim", "--", product.program("waits"), "processes")
    assert result.returncode == 125
    assert "more than 4096 of the command's processes" in result.stderr
