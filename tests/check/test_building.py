"""What compiles and links with the check library, what must not, and what the archive holds."""

import re
import shutil
from pathlib import Path

import pytest

EVERY_FORM = Path(__file__).with_name("every_form.c")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
C = ["-x", "c", "-std=c11"]
CXX = ["-x", "c++", "-std=c++17"]
COMPILERS = {
    "gcc": ["gcc", *C],
    "clang": ["clang-22", *C],
    "g++": ["g++", *CXX],
    "clang++": ["clang++-22", *CXX],
}
HEADERS = "#include <gpufault/check.h>\n#include <cuda_runtime_api.h>\n"


class Toolchain:
    def __init__(self, product, folder):
        self.product = product
        self.folder = folder
        self.nvcc = Path(product.setting("CMAKE_CUDA_COMPILER"))
        self.sanitizers = product.setting("GPUFAULT_SANITIZE")
        self.cuda = product.toolkit
        self.archive = next(product.build.glob("lib*/**/libgpufault_check.a"))
        self.includes = ["-I", product.source / "include", "-isystem", self.cuda / "include"]

    def compile(self, compiler, source, *flags):
        if isinstance(source, str):
            (self.folder / "source.c").write_text(source)
            source = "source.c"
        words = [*COMPILERS[compiler], *self.includes, source, *flags]
        return self.product.start(*words, cwd=self.folder)

    def link(self, compiler, source, output, *flags):
        if self.sanitizers:
            pytest.skip("the archive needs the sanitizer's runtime")
        search = [f"-L{self.cuda}/lib64", f"-Wl,-rpath,{self.cuda}/lib64"]
        archive = ["-x", "none", self.archive]
        built = self.compile(compiler, source, *WARNINGS, "-o", output, *archive, *search, *flags)
        assert built.returncode == 0, built.stderr
        return self.folder / output


@pytest.fixture
def tools(product, tmp_path):
    return Toolchain(product, tmp_path)


@pytest.fixture(params=COMPILERS)
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    return request.param


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-DNDEBUG", "-fno-exceptions"]], ids=str)
def test_every_form_compiles_without_a_warning(tools, compiler, flags):
    built = tools.compile(compiler, EVERY_FORM, "-c", *WARNINGS, "-Wconversion", *flags)
    assert built.returncode == 0 and not built.stderr, built.stderr


def test_every_form_compiles_with_nvcc(tools):
    # -Wpedantic is left out because it objects to the line markers that nvcc itself writes.
    host = ",".join(flag for flag in WARNINGS if flag != "-Wpedantic")
    flags = ["-x", "cu", "-std=c++17", "-Werror=all-warnings", f"-Xcompiler={host}", "-c"]
    flags += ["-arch=sm_75"]  # CUDA 12.9 warns of its own default
    built = tools.product.start(tools.nvcc, *flags, *tools.includes, EVERY_FORM, cwd=tools.folder)
    assert built.returncode == 0 and not built.stderr, built.stderr


def test_header_needs_no_vendor_header(tools, compiler):
    tools.includes = tools.includes[:2]
    built = tools.compile(compiler, "#include <gpufault/check.h>\n", "-c", *WARNINGS)
    assert built.returncode == 0 and not built.stderr, built.stderr


@pytest.mark.parametrize("flags", [[], ["-DNDEBUG"]], ids=str)
def test_what_is_no_status_is_a_compile_error(tools, compiler, flags):
    checks = [
        "void a(int x) { GF_CHECK(x); }",
        "void b(unsigned x) { GF_CHECK_EXIT(x); }",
        "void c(bool x) { GF_CHECK_LOG(x); }",
        "void d(enum cudaMemcpyKind x) { GF_CHECK_RETURN(, x); }",
        "void e(int x) { GF_CHECK_DEBUG(x); }",
        "void f(int x) { gf_check_at(x, 0, 0, 0, 0); }",
        "void g(int x) { GF_CHECK_GOTO(out, x); out:; }",
    ]
    built = tools.compile(compiler, HEADERS + "\n".join(checks), "-fsyntax-only", *flags)
    assert len(re.findall(r"error:.*needs the status of a GPU call", built.stderr)) == len(checks)


def test_throwing_without_exceptions_is_a_compile_error(tools):
    source = HEADERS + "void f() { GF_CHECK_THROW(cudaFree(0)); }"
    built = tools.compile("g++", source, "-fsyntax-only", "-fno-exceptions")
    assert re.search(r"error:.*GF_CHECK_THROW needs exceptions", built.stderr)


BAD_CALL = """
int fail(void)
{
    return GF_CHECK_LOG(cudaSetDevice(-1)) ? 3 : 0;
}
"""
MAIN = "int fail(void);\nint main(void) { return fail(); }\n"


@pytest.mark.parametrize(
    "flags",
    [["-lcudart"], ["-lcudart_static", "-O2", "-flto"], ["-lcudart", "-fno-pie", "-no-pie"]],
    ids=str,
)
@pytest.mark.parametrize("driver", ["gcc", "g++"])
def test_real_failure_is_reported_with_no_injector(tools, driver, flags):
    ran = tools.product.start(tools.link(driver, HEADERS + BAD_CALL + MAIN, "program", *flags))
    assert ran.returncode == 0
    pattern = (
        r"source.c:6: fail: cudaSetDevice\(-1\) failed with cudaError\w+ \(runtime \d+\): .+\n"
    )
    assert re.fullmatch(pattern, ran.stderr)


def test_library_with_a_hidden_runtime_gets_its_text_and_the_programs_handler(tools):
    library = tools.link("gcc", HEADERS + BAD_CALL, "lib.so", "-shared", "-fPIC", "-lcudart_static")
    main = """
        #include <gpufault/check.h>
        #include <stdio.h>
        int fail(void);
        static void show(const struct gf_failure *f) { printf("%d %s", f->context.rank, f->text); }
        int main(void) { gf_set_handler(show); gf_set_rank(5); return fail(); }
    """
    ran = tools.product.start(tools.link("gcc", main, "program", library))
    assert re.fullmatch(r"5 \w.+", ran.stdout)
    assert ran.stderr == ""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_inline_function_keeps_its_policies_when_files_differ_in_ndebug(tools, level):
    shared = """
        template <class Status> inline void step(Status fine, Status bad)
        {
            GF_CHECK_DEBUG(fine);
            GF_CHECK_EXIT(bad);
        }
    """
    debug = shared + "void other() { step(cudaSuccess, cudaSuccess); }"
    tools.compile("g++", HEADERS + debug, "-c", "-o", "debug.o")
    release = shared + "int main() { step(cudaSuccess, cudaErrorUnknown); }"
    (tools.folder / "release.c").write_text(HEADERS + release)
    tools.compile("g++", Path("release.c"), "-c", level, "-DNDEBUG", "-o", "release.o")
    ran = tools.product.start(
        tools.link("g++", "", "program", "debug.o", "release.o", tools.archive)
    )
    assert ran.returncode == 1
    assert ": step: bad failed" in ran.stderr


def test_check_adds_no_library_to_the_link(tools):
    source = """
        #include <cuda.h>
        #include <gpufault/check.h>
        int main(void) { GF_CHECK_EXIT((CUresult)2); }
    """
    ran = tools.product.start(tools.link("gcc", source, "program"))
    assert ran.returncode == 1
    assert ran.stderr.endswith("failed with CUDA_ERROR_OUT_OF_MEMORY (driver 2)\n")


def test_default_report_needs_no_heap(tools):
    source = """
        #include <cufft.h>
        #include <gpufault/check.h>
        #include <stdlib.h>
        void *malloc(size_t size) { _Exit(size ? 9 : 8); }
        void *calloc(size_t count, size_t size) { return malloc(count * size); }
        int main(void) { gf_set_description("full"); GF_CHECK_EXIT((cufftResult)2); }
    """
    ran = tools.product.start(tools.link("gcc", source, "program"))
    assert ran.returncode == 1
    assert ran.stderr.endswith("CUFFT_ALLOC_FAILED (cufft 2) [full]\n")


def test_archive_defines_only_its_own_names(tools):
    listed = tools.product.start("nm", "--defined-only", "--extern-only", "-j", tools.archive)
    names = [name for name in listed.stdout.split() if not name.startswith("__odr_asan")]
    assert "gf_set_handler" in names
    assert [name for name in names if not name.startswith("gf_")] == []
