"""`sweep --ctest` and `chaos --ctest` run a test as CTest would, and take CTest's verdict."""

import json
import shlex

import pytest

GOOD = "BIN/sweep.exit_zero.fixed.O2.cudart"
BAD = "BIN/sweep.exit_zero.O2.cudart"


def clean_runs(result):
    return {run["test"]: run for run in result.report["clean_runs"]}


def test_folder_environment_and_tests_that_are_left_out(sweep, configure):
    build = configure(
        f"""
        add_test(good {GOOD})
        add_test(no_gpu /bin/true)
        add_test(bad /bin/sh -c "test $A$B = 12 && test -d usr && {BAD}")
        set_tests_properties(bad PROPERTIES
            ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION B=set:2 WORKING_DIRECTORY /)
        add_test(off {BAD})
        set_tests_properties(off PROPERTIES DISABLED ON)
        add_test(faulted {BAD})
        set_tests_properties(faulted PROPERTIES ENVIRONMENT FAULT_SPEC=cudaMalloc)
        """,
        enable=False,
    )
    result = sweep(flags=["--ctest", build, "-j1"])
    assert {trial["test"] for trial in result.trials} == {"good", "bad"}
    assert {trial["test"] for trial, _ in result.findings} == {"bad"}
    sweep(flags=["--ctest", build, "--tests", "go+d"]).assert_clean()


@pytest.mark.parametrize("way", ["flag", "variable"])
def test_with_the_cmake_functions(sweep, configure, way):
    text = f"""
        add_test(good {GOOD})
        discover_tests(COMMAND sh -c [[test $0 = list && echo found || exec {GOOD}]]
            DISCOVERY_ARGS list DISCOVERY_MATCH "(.+)" TEST_NAME "\\\\1" TEST_ARGS run)
        gpufault_add_test(NAME own SPEC cudaMalloc COMMAND {BAD})
        gpufault_add_sweep(NAME own_sweep COMMAND {BAD})
    """
    build = configure(text, *["-DGPUFAULT_DEVICE=sim:2"] * (way == "flag"))
    result = sweep(flags=["--ctest", build], env={"FAULT_DEVICE": "sim:2"} if way != "flag" else {})
    result.assert_clean()
    devices = {name: run["device"] for name, run in clean_runs(result).items()}
    assert devices == {"good": "sim:2", "found": "sim:2"}


def test_fixtures_dependencies_and_resources(sweep, configure):
    build = configure(f"""
        file(WRITE ${{CMAKE_BINARY_DIR}}/resources.json
            [[{{"version": {{"major": 1, "minor": 0}}, "local": [{{"gpus": [{{"id": "g7"}}]}}]}}]])
        set(CTEST_RESOURCE_SPEC_FILE ${{CMAKE_BINARY_DIR}}/resources.json)
        add_test(clean_up mv input gone)
        add_test(second sh -c "test -f input -a -f first && {GOOD}")
        add_test(first sh -c "test $CTEST_RESOURCE_GROUP_0_GPUS = id:g7,slots:1 && \
            : >first && {GOOD}")
        add_test(set_up sh -c ": >input && {GOOD}")
        set_tests_properties(set_up PROPERTIES FIXTURES_SETUP data)
        set_tests_properties(clean_up PROPERTIES FIXTURES_CLEANUP data)
        set_tests_properties(first PROPERTIES RESOURCE_GROUPS gpus:1)
        set_tests_properties(second PROPERTIES FIXTURES_REQUIRED data DEPENDS first)
    """)
    result = sweep(flags=["--ctest", build, "--tests", "first|second", "--thorough"])
    result.assert_clean()
    assert {trial["test"] for trial in result.trials} == {"set_up", "first", "second"}
    assert (build / "gone").exists()


def test_a_failed_fixture_is_a_gap(sweep, configure):
    build = configure(f"""
        add_test(good {GOOD})
        add_test(set_up false)
        add_test(needy {GOOD})
        set_tests_properties(set_up PROPERTIES FIXTURES_SETUP data)
        set_tests_properties(needy PROPERTIES FIXTURES_REQUIRED data)
    """)
    assert "did not start 1 of the tests, such as needy" in sweep(flags=["--ctest", build]).text


@pytest.mark.parametrize(
    ("script", "properties"),
    [
        ("! PROGRAM", "WILL_FAIL ON"),
        ("PROGRAM && echo 'all {1}'; exit 3", "PASS_REGULAR_EXPRESSION [[a[l]+ {1}]]"),
        ("PROGRAM || echo broken", "FAIL_REGULAR_EXPRESSION bro.en"),
    ],
)
def test_the_verdict_is_ctest_s(sweep, configure, script, properties):
    build = configure(f"""
        add_test(good sh -c "{script.replace("PROGRAM", GOOD)}")
        set_tests_properties(good PROPERTIES {properties})
    """)
    result = sweep(flags=["--ctest", build])
    result.assert_clean()
    assert "reported" in result.verdicts


@pytest.mark.parametrize(
    ("ending", "properties", "gap"),
    [
        ("exit 9", "SKIP_RETURN_CODE 9", "was skipped"),
        ("echo not today", "SKIP_REGULAR_EXPRESSION today", "was skipped"),
        ("sleep 100", "TIMEOUT 3", "longer than its TIMEOUT"),
    ],
)
def test_a_clean_run_that_does_not_pass(sweep, configure, ending, properties, gap):
    build = configure(f"""
        add_test(odd sh -c "{GOOD} && {ending}")
        set_tests_properties(odd PROPERTIES {properties})
    """)
    assert gap in sweep(flags=["--ctest", build, "--quick", "--only=cudaMalloc"]).text


def test_a_multi_configuration_build(product, sweep, configure):
    text = f"""
        add_test(NAME good COMMAND "$<IF:$<CONFIG:Release>,{GOOD},/not/built>")
    """
    build = configure(text, "-GNinja Multi-Config")
    result = sweep(flags=["--ctest", build])
    result.assert_clean()
    assert clean_runs(result)["good"]["config"] == "Release"
    assert "has no program" in product.gpufault("sweep", "--ctest", build, "-C", "Debug").stderr


@pytest.mark.parametrize("command", [["sweep"], ["chaos", "--spec=@runtime:5%"]])
def test_tests_share_the_budget(product, configure, command):
    build = configure(f"""
        add_test(slow sh -c "sleep 0.3; BIN/bench_sites 8 1")
        add_test(last {GOOD})
    """)
    result = product.gpufault(*command, "--ctest", build, "--budget=10s", "--json=-", "-j1")
    assert {trial["test"] for trial in json.loads(result.stdout)["trials"]} == {"slow", "last"}


def test_no_report_holds_the_environment_and_the_repeat_line_works(product, configure, tmp_path):
    build = configure(f"""
        add_test(a.b+ sh -c "test $OWN = $INHERITED && {BAD}")
        set_tests_properties(a.b+ PROPERTIES
            ENVIRONMENT OWN=hunter2: ENVIRONMENT_MODIFICATION INHERITED=string_append::)
    """)
    flags = [f"--{name}={tmp_path / name}" for name in ("json", "junit", "sarif", "html")]
    secret = {"INHERITED": "hunter2"}
    result = product.gpufault("sweep", "--ctest", build, *flags, env=secret)
    assert result.returncode == 1
    assert "hunter2" not in result.stdout + "".join(file.read_text() for file in tmp_path.iterdir())
    repeat = json.loads((tmp_path / "json").read_text())["summary"]["causes"][0]["repeat"]
    assert "fails with" in product.gpufault(*shlex.split(repeat)[1:], env=secret).stdout
