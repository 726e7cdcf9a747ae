"""A hook is invisible to the calls that pass through it, and counts each exactly once."""

import pytest

REAL = ["--device=gpu", "--allow-unfired"]

# Each spec sends the calls through another handler.
COUNTED = "cublasSgemm:99,cublasSetStream:99,@curand:99,@nccl:99"
ROUTES = {"passed": "cuInit", "counted": COUNTED, "full": COUNTED.replace("99", "99:nested")}

ARGUMENTS = f"77 1 2 3 4 5 6 {7 << 40} -8 9 10 11 12 13 5 6 1.5 -2.25 1e+300 -0.125 403 same"


def scenarios(product, spec, words, program="abi"):
    return product.run(spec, program, *words.split(), flags=REAL).stdout.splitlines()


@pytest.mark.parametrize("route", ROUTES)
def test_stack_float_and_struct_arguments_arrive_intact(product, route):
    assert scenarios(product, ROUTES[route], "arguments " * 3) == [ARGUMENTS] * 3


@pytest.mark.parametrize("route", ROUTES)
def test_exceptions_and_backtraces_cross_a_hook(product, route):
    assert scenarios(product, ROUTES[route], "throw backtrace " * 3) == ["caught", "main"] * 3


@pytest.mark.parametrize("option", ["", ":device=0"])
def test_calls_are_still_counted_after_an_exception(product, option):
    printed = scenarios(product, "cublasSetStream:4:7" + option, "throw throw throw call call")
    assert printed == ["caught"] * 3 + ["7", "0"]


@pytest.mark.parametrize("program", ["abi", "abi_static"])
@pytest.mark.parametrize("inner", ["jump", "thread"])
def test_a_library_s_own_calls_count_only_when_nested_is_given(product, inner, program):
    words = f"call {inner} call"
    assert scenarios(product, "cublasSetStream:2:7", words, program) == ["0", "0", "7"]
    assert scenarios(product, "cublasSetStream:2:7:nested", words, program) == ["0", "7", "0"]


@pytest.mark.parametrize("hiding", ["attribute", "script"])
def test_hidden_library_is_found_among_many_private_functions(product, tmp_path, hiding):
    hidden = '__attribute__((visibility("hidden")))' if hiding == "attribute" else ""
    private = "".join(f".type f{index}, @function; f{index}: ret;" for index in range(30000))
    (tmp_path / "library.c").write_text(f"""
        {hidden} int curandSetStream(void *one, void *other) {{ return one != other; }}
        void __cudaRegisterFatBinary(void) __attribute__((weak));
        int work(void) {{ return curandSetStream(0, 0) + !!__cudaRegisterFatBinary; }}""")
    (tmp_path / "private.c").write_text(f'__asm__(".text; {private}");')
    (tmp_path / "main.c").write_text("int work(void); int main(void) { return work(); }")
    (tmp_path / "exports").write_text("{ global: work; local: *; };" if not hidden else "{ *; };")
    flags = ["-shared", "-fPIC", "-Wl,--version-script=exports", "-olibwork.so"]
    product.start("cc", "library.c", "private.c", *flags, cwd=tmp_path, check=True)
    product.start("cc", "main.c", tmp_path / "libwork.so", cwd=tmp_path, check=True)
    result = product.gpufault("run", "--spec=curandSetStream:1:101", *REAL, tmp_path / "a.out")
    assert result.returncode == 101, result.stderr


def test_rule_that_saw_only_nested_calls_says_so(product):
    assert "add ':nested'" in product.run("cublasSetStream", "abi", "jump", flags=REAL).stderr


def test_function_that_cannot_be_patched_stops_the_process_if_a_rule_needs_it(product):
    needed = product.run("cublasSetAtomicsMode", "abi", "call", flags=REAL)
    assert (needed.returncode, needed.stdout) == (125, "")
    assert "cannot intercept cublasSetAtomicsMode" in needed.stderr
    unneeded = product.run("cublasSetStream", "abi", "call", flags=REAL)
    assert unneeded.returncode == 0
    assert "cannot intercept cublasSetAtomicsMode" in unneeded.stderr


@pytest.mark.parametrize("device", ["gpu", "sim"])
@pytest.mark.parametrize(
    ("when", "failures"),
    [("1", 1), ("500000", 1), ("1000000", 1), ("1000001", 0), ("7+1000", 1000), ("*:max=9", 9)],
)
def test_64_threads_making_a_million_calls(product, device, when, failures):
    flags = [f"--device={device}"]
    result = product.run(f"curandGetVersion:{when}", "threads", 64, 10**6, flags=flags)
    assert (int(result.stdout), result.returncode) == (failures, 0 if failures else 125)


def test_random_rule_fires_as_often_with_64_threads_as_with_one(product):
    flags = ["--device=gpu", "--seed=5"]
    counts = {
        int(product.run("curandGetVersion:1%", "threads", threads, 10**6, flags=flags).stdout)
        for threads in (1, 64)
    }
    assert len(counts) == 1
    assert 9500 < counts.pop() < 10500
