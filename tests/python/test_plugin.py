"""The pytest plugin sweeps each test by itself."""

import json
import re
import sys

import pytest

SUITE = """
    import contextlib, pytest, runtime

    def spin():
        while True:
            with contextlib.suppress(MemoryError):
                return runtime.allocate()

    @pytest.mark.parametrize("name", ["a b::c"])
    def test_reports(name):
        runtime.allocate()

    {marker}
    def test_crashes():
        try:
            runtime.allocate()
        except MemoryError:
            import ctypes; ctypes.string_at(0)

    def test_needs_no_gpu():
        pass

    def test_only_asks():
        runtime.cudart.cudaGetLastError()

    def test_has_its_own_fault():
        import gpufault
        with gpufault.inject("cudaMalloc:1:oom"):
            spin()
        spin()
"""


def outcomes(ran):
    return {
        name: word for word, name in re.findall(r"^(PASSED|FAILED) \S+?::(\w+)", ran.stdout, re.M)
    }


@pytest.mark.parametrize("flags", [[], pytest.param(["-n2"], marks=pytest.mark.needs("xdist"))])
def test_each_test_is_judged_by_itself(run_pytest, write, tmp_path, flags):
    write("test_suite.py", SUITE.format(marker=""))
    ran = run_pytest(
        *["--gpufault-sweep", "--gpufault-flags=--quick", "--gpufault-reports=out"],
        *["--junitxml=all.xml", *flags],
    )
    assert outcomes(ran) == {
        "test_reports": "PASSED",
        "test_crashes": "FAILED",
        "test_needs_no_gpu": "PASSED",
        "test_only_asks": "PASSED",
        "test_has_its_own_fault": "PASSED",
    }, ran.stdout
    assert re.search(r"test_suite.py:\d+: error: .*\[crash", ran.stdout)
    assert "swept 2 of the tests, in 2 trials" in ran.stdout
    reports = [json.loads(path.read_text()) for path in tmp_path.glob("out/*")]
    assert sum(len(report["trials"]) for report in reports) == 2
    assert 'tests="5"' in (tmp_path / "all.xml").read_text()


def test_marker_sweeps_one_test(run_pytest, write, tmp_path_factory):
    write("test_suite.py", SUITE.format(marker="@pytest.mark.gpufault_sweep('--quick')"))
    ran = run_pytest("test_suite.py", "--gpufault-reports", tmp_path_factory.mktemp("out") / "new")
    assert outcomes(ran)["test_crashes"] == "FAILED", ran.stdout
    assert "swept 1 of the tests, in 1 trials" in ran.stdout


def test_failed_unittest_is_not_swept(run_pytest, write):
    source = """
        import runtime, unittest

        class Test(unittest.TestCase):
            def test_fails(self):
                self.assertTrue(runtime.allocate())
    """
    write("test_suite.py", source)
    ran = run_pytest("--gpufault-sweep")
    assert (ran.returncode, "swept" in ran.stdout) == (1, False), ran.stdout


def test_sweep_of_nothing_is_no_pass(run_pytest, write):
    write("test_suite.py", "def test_nothing(): pass")
    ran = run_pytest("--gpufault-sweep")
    assert ran.returncode == 125
    assert "nothing was swept" in ran.stdout + ran.stderr


def test_wrong_flag_fails_the_test(run_pytest, write):
    write("test_suite.py", SUITE.format(marker="@pytest.mark.gpufault_sweep('--quik')"))
    ran = run_pytest("-k", "crashes")
    assert ran.returncode == 1
    assert "--quik" in ran.stdout


def test_marker_skips_on_the_simulated_device(product, run_pytest, write):
    source = """
        import gpufault, pytest

        @pytest.mark.gpufault_real_gpu
        def test_real():
            assert not gpufault.simulated()
    """
    write("test_suite.py", source)
    assert ("1 passed" if product.has_gpu else "1 skipped") in run_pytest().stdout


@pytest.mark.parametrize(("other", "is_loaded"), [("", False), ("import gpufault", True)])
def test_installed_plugin_loads_the_injector_only_for_its_users(
    product, write, options, other, is_loaded
):
    source = (
        f"import sys\nEARLY = 'gpufault' in sys.modules\ndef test(): assert EARLY == {is_loaded}"
    )
    write("tests/test_a.py", source)
    write("tests/test_b.py", other)
    ran = product.start(sys.executable, "-m", "pytest", "-p", "gpufault_pytest", **options)
    assert "1 passed" in ran.stdout, ran.stdout
