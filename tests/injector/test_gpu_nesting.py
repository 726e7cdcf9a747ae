"""A real runtime's calls to a real driver are nested, even after main."""

import pytest

BUILDS = ["static", "shared", "stripped", "cuda12_static", "cuda12_stripped"]


@pytest.mark.parametrize("build", BUILDS)
def test_driver_rule_counts_none_of_the_runtime_s_calls(steps, build):
    result = steps("@driver:*", "launch malloc sync thread free", f"steps_{build}")
    assert (result.statuses, result.returncode) == ("0 0 0 0 0", 125)
    assert "it saw 0 matching calls" in result.stderr


@pytest.mark.parametrize("build", BUILDS)
def test_nested_driver_rule_fails_the_runtime_s_call(steps, build):
    result = steps("cuMemAlloc:2:2:nested", "malloc malloc pointer last", f"steps_{build}")
    assert result.statuses == "0 2 0 2"
