"""One spec gives one result, however the program was built."""

import shutil

import pytest

SPEC = "cudaMalloc:3:2, cudaMemset:2:1, cudaLaunchKernel:2:701:kernel=first_*"
STEPS = "malloc malloc memset memset malloc malloc last launch launch=2 last launch last sync"
EXPECTED = "0 0 0 1 2 0 2 0 0 0 0 701 0"

BUILDS = "static shared stripped per_thread no_pie profiled asan linked"
BUILDS += " cuda12_static cuda12_shared cuda12_stripped"
PLUGINS = ["steps_plugin.so", "steps_plugin_stripped.so", "steps_plugin_shared.so"]

# The driver maps memory where AddressSanitizer keeps its gap, and frees little at exit.
ASAN = {"ASAN_OPTIONS": "protect_shadow_gap=0:detect_leaks=0"}


@pytest.mark.parametrize("build", BUILDS.split())
def test_program(steps, build, tmp_path):
    result = steps(SPEC, STEPS, f"steps_{build}", cwd=tmp_path, env=ASAN)
    assert (result.statuses, result.returncode) == (EXPECTED, 0), result.stderr


@pytest.mark.parametrize("host", ["plugin_host", "plugin_host_profiled"])
@pytest.mark.parametrize("binding", ["local", "deep"])
@pytest.mark.parametrize("plugin", PLUGINS)
def test_plugin(product, steps, host, binding, plugin, tmp_path):
    if binding == "deep" and product.setting("GPUFAULT_SANITIZE"):
        pytest.skip("the sanitizers refuse RTLD_DEEPBIND")
    result = steps(SPEC, f"{binding}:{product.program(plugin)} {STEPS}", host, cwd=tmp_path)
    assert (result.statuses, result.returncode) == (EXPECTED, 0), result.stderr


def test_linked_program_needs_no_command(product):
    result = product.start(
        product.program("steps_linked"), *STEPS.split(), env={"FAULT_SPEC": SPEC}
    )
    assert result.stdout.strip() == EXPECTED


def test_two_copies_share_a_count_but_not_a_last_error(product, steps):
    one, two = (f"local:{product.program(plugin)}" for plugin in PLUGINS[:2])
    words = f"{one} malloc {two} malloc malloc {one} last {two} last last"
    assert steps("cudaMalloc:3:2", words, "plugin_host").statuses == "0 0 2 0 2 0"


def test_plugin_is_patched_again_each_time_it_is_loaded(product, steps):
    words = f"local:{product.program(PLUGINS[0])} host close " * 300
    assert steps("cudaMallocHost:*", words, "plugin_host").statuses == " ".join(["2"] * 300)


def test_plugin_that_loads_unnoticed_is_loud(product, steps):
    words = f"local:{product.program('steps_plugin_unnoticed.so')} malloc"
    result = steps("cudaMalloc:50%", words, "plugin_host")
    assert result.returncode == 125
    assert "it was loaded unnoticed" in result.stderr


def test_unrecognised_runtime_stops_the_process(product, tmp_path):
    program = tmp_path / "program"
    shutil.copy(product.program("steps_stripped"), program)
    program.write_bytes(
        program.read_bytes().replace(b"\0cuda", b"\0cudb").replace(b"cudbE", b"cudaE")
    )
    result = product.gpufault("run", "--spec=cudaMalloc", program, "malloc")
    assert (result.returncode, result.stdout) == (125, "")
    assert "cannot intercept cudaMalloc" in result.stderr
    assert "do not strip it" in result.stderr


def test_injector_that_is_asked_nothing_changes_nothing(product):
    plain = product.start(product.program("steps_static"), *STEPS.split())
    linked = product.start(product.program("steps_linked"), *STEPS.split())
    assert (linked.stdout, linked.stderr) == (plain.stdout, plain.stderr)


def test_injector_exports_only_its_own_names(product):
    names = product.start("nm", "-D", "--defined-only", "-j", product.injector).stdout.split()
    assert "gf_arm" in names
    assert [name for name in names if not name.startswith("gf_")] == ["__gmon_start__"]
