"""Each way of installing runs the main job, away from the checkout and the build folder."""

import re
import sys

import pytest

# The C library's parts, and the compiler's runtime.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")

PYTEST_USER = """
def test_fixture(gpu_faults):
    gpu_faults.arm("cudaMalloc")
"""

FETCHING_PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(user C)
enable_testing()
include(FetchContent)
FetchContent_Declare(gpufault GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(gpufault)
find_package(CUDAToolkit REQUIRED)
add_executable(multiply ${SOURCE}/examples/02_cublas/multiply.c)
target_link_libraries(multiply CUDA::cudart_static CUDA::cublas)
add_test(NAME multiply COMMAND multiply)
gpufault_enable(multiply)
"""


@pytest.fixture(autouse=True)
def plain_build(product):
    if product.setting("GPUFAULT_SANITIZE"):
        pytest.skip("a build with sanitizers is not for installing")


@pytest.fixture
def succeed(product, tmp_path):
    def run(*words, **options):
        result = product.start(*words, **{"cwd": tmp_path, "timeout": 800} | options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def main_job(product, succeed):
    """Fails one call, and sweeps a program whose kernel must run."""

    def run(command):
        words = ["--spec=cudaMalloc:3:2", product.program("steps_static"), *["malloc"] * 4]
        assert succeed(command, "run", *words) == "0 0 2 0 "
        solver = product.build / "examples/07_sweep/solver"
        assert succeed(command, "run", "--device=sim", "--", solver) == "first cell: 1\n"
        assert "No findings" in succeed(command, "sweep", "--device=sim", "--", f"{solver}_fixed")
        found = product.start(command, "sweep", "--device=sim", "--min-coverage=100", "--", solver)
        assert found.returncode == 1
        assert "[leak]" in found.stdout and "GPU calls tested (100%)" in found.stdout

    return run


@pytest.fixture
def prefix(product, succeed, tmp_path):
    succeed("cmake", "--install", product.build, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


@pytest.fixture
def commit(product):
    head = product.start("git", "rev-parse", "HEAD", cwd=product.source)
    if head.returncode != 0:
        pytest.skip("needs a git checkout")
    return head.stdout.strip()


def toolkit_flag(product):
    return f"-DCMAKE_CUDA_COMPILER={product.setting('CMAKE_CUDA_COMPILER')}"


def assert_self_contained(succeed, prefix):
    modules = list(prefix.glob("lib*/gpufault/lib*.so*"))
    assert {"libgpufault_ptx.so", "libgpufault_blas.so", "libnvidia-ml.so.1"} <= {
        module.name for module in modules
    }
    assert list(prefix.glob("share/doc/*/BLIS.copyright"))
    assert list(prefix.glob("lib*/gpufault/agent/sitecustomize.py"))
    for file in (prefix / "bin/gpufault", *prefix.glob("lib*/libgpufault.so"), *modules):
        outside = [
            name
            for name, path in re.findall(r"(\S+) => (\S+)", succeed("ldd", file))
            if not path.startswith(str(prefix))
        ]
        assert not [name for name in outside if not SYSTEM_LIBRARY.match(name)]


def test_moved_prefix(prefix, main_job):
    main_job(prefix / "bin/gpufault")
    assert (prefix / "share/man/man1/gpufault.1").exists()


def test_examples_build_alone(product, prefix, succeed, tmp_path):
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DGPUFAULT_EXAMPLES=0[1-6]*", toolkit_flag(product)]
    succeed("cmake", "-S", product.source / "examples", "-B", tmp_path, *flags)
    succeed("cmake", "--build", tmp_path, "-j2")
    assert "100% tests passed" in succeed("ctest")
    faulted = product.start("ctest", cwd=tmp_path, env={"FAULT_SPEC": "cudaMalloc:3:2"})
    assert "example.01_vector_add (Failed)" in faulted.stdout


def test_pkg_config(prefix, succeed, tmp_path):
    variables = {"PKG_CONFIG_PATH": next(prefix.glob("lib*/pkgconfig"))}
    flags = succeed("pkg-config", "--cflags", "--libs", "gpufault", "gpufault-check", env=variables)
    (tmp_path / "user.c").write_text(
        "#include <gpufault/check.h>\n#include <gpufault/inject.h>\n"
        'int main(void) { return !gf_arm("cudaMalloc") || gf_last_failure(); }'
    )
    succeed("cc", "user.c", *flags.split())
    succeed("./a.out")


def test_tarball_and_deb(product, succeed, main_job, tmp_path):
    succeed("cpack", "--config", product.build / "CPackConfig.cmake", "-B", tmp_path / "packages")
    (tarball,), (deb,) = (list(tmp_path.glob(f"packages/*.{end}")) for end in ("tar.gz", "deb"))
    succeed("tar", "-xf", tarball)
    (prefix,) = tmp_path.glob("gpufault-*")
    main_job(prefix / "bin/gpufault")
    assert_self_contained(succeed, prefix)
    assert list(prefix.rglob("libZydis*.copyright"))

    succeed("dpkg-deb", "--extract", deb, "root")
    main_job(tmp_path / "root/usr/bin/gpufault")
    depends = succeed("dpkg-deb", "--field", deb, "Depends")
    assert "libzydis" in depends and "libzstd" in depends
    assert not list(tmp_path.glob("root/**/bundled"))


def test_wheel_from_git(product, commit, succeed, main_job, tmp_path):
    succeed(sys.executable, "-m", "venv", "venv")
    succeed("venv/bin/pip", "wheel", "--quiet", f"git+file://{product.source}@{commit}")
    succeed("venv/bin/pip", "install", "--quiet", *tmp_path.glob("gpufault-*.whl"), "pytest")
    main_job(tmp_path / "venv/bin/gpufault")
    assert_self_contained(succeed, next(tmp_path.glob("venv/lib/*/*/gpufault/prefix")))
    (tmp_path / "test_user.py").write_text(PYTEST_USER)
    assert "never fired" in product.start("venv/bin/pytest", "test_user.py", cwd=tmp_path).stdout


def test_fetch_content_from_git(product, commit, succeed, main_job, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(FETCHING_PROJECT)
    flags = [f"-DSOURCE={product.source}", f"-DCOMMIT={commit}"]
    succeed("cmake", "-B", "build", *flags, f"-DCUDAToolkit_ROOT={product.toolkit}")
    succeed("cmake", "--build", "build", "-j2")
    faulted = product.start(
        "ctest", "-V", cwd=tmp_path / "build", env={"FAULT_SPEC": "cudaMalloc:3:2"}
    )
    assert "cudaMalloc(&product, bytes) gave 2" in faulted.stdout
    main_job(next(tmp_path.glob("build/**/bin/gpufault")))
