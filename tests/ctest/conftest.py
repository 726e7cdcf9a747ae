import re

import pytest


@pytest.fixture(scope="session")
def ctest(product):
    """Runs ctest in a folder. The result has `outcomes`, by test."""

    def run(folder, *words, **variables):
        result = product.start("ctest", *words, cwd=folder, env=variables)
        result.outcomes = dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]*(\w+)", result.stdout))
        result.had_a_fault = result.outcomes.pop("gpufault.some_test_had_a_fault", None)
        return result

    return run


@pytest.fixture(scope="session")
def configure(product, tmp_path_factory):
    """Configures a project from its text, in which STEPS and BIN name the tests' programs."""
    package = product.injector.parent / "cmake/gpufault"

    def run(text, *flags, enable=True, inner=""):
        folder = tmp_path_factory.mktemp("a project")
        start = "cmake_minimum_required(VERSION 4.4)\nproject(user NONE)\nenable_testing()\n"
        (folder / "inner").mkdir()
        for name, code in (("CMakeLists.txt", start + text), ("inner/CMakeLists.txt", inner)):
            code = code.replace("STEPS", "BIN/steps_static").replace(
                "BIN/", f"{product.program('')}/"
            )
            (folder / name).write_text(code.replace("HERE/", f"{product.source}/tests/ctest/"))
        if enable:
            flags = (*flags, f"-DCMAKE_PROJECT_INCLUDE={package}/gpufaultEnableAll.cmake")
        flags = (*flags, f"-Dgpufault_DIR={package}", f"-DCUDAToolkit_ROOT={product.toolkit}")
        for words in (["-B", "build", *flags], ["--build", "build", "-j2"]):
            result = product.start("cmake", *words, cwd=folder)
            assert result.returncode == 0, result.stdout + result.stderr
        return folder / "build"

    return run
