"""The Check fixture and the C++ scope guard fail what they should, and only that."""

import re

import pytest

RETURNING = {
    "good_fired": "Passed",
    "good_leak_allowed": "Passed",
    "good_after_a_failed_test": "Passed",
    "bad_unfired": "rule cudaMalloc:2 never fired",
    "bad_spec": "cudaMaloc",
    "bad_leak": "leaked device memory of 256 bytes from cudaMalloc",
    "bad_last_error": "left in the last-error slot: cudaErrorMemoryAllocation",
    "bad_assertion": "on purpose",
}
ENDING = {
    "good_exit": "Passed",
    "good_signal": "Passed",
    "good_child_process_exits_freely": "Passed",
    "bad_exit_unfired": "never fired",
    "bad_exit_never_reached": "never fired",
    "bad_exit_spec": "cudaMaloc",
    "bad_signal_unfired": "125",
}


@pytest.mark.parametrize(
    ("env", "expected"), [({}, RETURNING | ENDING), ({"CK_FORK": "no"}, RETURNING)]
)
def test_fixture_fails_each_bad_case_for_its_reason(product, env, expected):
    ran = product.start(product.program("fixture_cases"), env=env | {"CK_VERBOSITY": "verbose"})
    results = re.findall(r":([PFES]):tests:(\w+):0: (.*)", ran.stdout)
    assert {name for _, name, _ in results} == set(expected)
    for verdict, name, message in results:
        assert (verdict == "P") == name.startswith("good_"), name
        assert expected[name] in message


def scope(product, *words, **env):
    return product.start(product.program("scope_cases"), *words, env=env)


def test_scope_injects_inside_and_not_after(product):
    ran = scope(product, "cudaMalloc:*:fatal", "allocate", "read-error", "throw")
    assert (ran.returncode, ran.stdout) == (0, "700 caught then 0")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["cudaMalloc"], "never fired"),
        (["cudaMalloc", "throw"], "never fired"),
        (["cudaMaloc"], "cudaMaloc"),
        (["cudaMalloc", "allocate"], "last-error slot"),
        (["cudaMalloc", "allocate", "read-error", "allocate"], "leaked device memory"),
        (["cudaMalloc", "allocate", "read-error", "nest"], "do not nest"),
    ],
    ids=str,
)
def test_scope_ends_the_process_on_a_problem(product, words, reason):
    ran = scope(product, *words)
    assert ran.returncode == 125
    assert reason in ran.stderr


def test_scope_hands_a_problem_to_the_reporter(product):
    ran = scope(product, "cudaMalloc", CARRY_ON=1)
    assert ran.returncode == 0
    assert re.fullmatch(r"\[rule cudaMalloc never fired.*\] then 0", ran.stdout)


def test_fault_spec_rules_count_on_beside_armed_ones_and_through_resets(product):
    steps = ["allocate", "allocate", "read-error"]
    ran = scope(product, "cudaMalloc:1:oom", *steps, FAULT_SPEC="cudaMalloc:2-3:1")
    assert (ran.returncode, ran.stdout) == (0, "2 1 then 1")
