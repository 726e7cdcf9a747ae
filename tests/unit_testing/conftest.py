"""Runs Python in another process, since the injector cannot be unloaded from this one."""

import sys
import textwrap

import pytest


@pytest.fixture
def python(product, tmp_path):
    """Runs the source text, as a script or with the given flags, where `import gpufault` works."""
    if "san.so" in product.start("ldd", product.injector).stdout:
        pytest.skip("Python cannot load an injector that needs a sanitizer's runtime")

    def run(source, *flags, launcher=(), **env):
        script = tmp_path / "test_script.py"
        script.write_text(textwrap.dedent(source))
        defaults = {"PYTHONPATH": product.source / "python", "FAULT_LIBRARY": product.injector}
        words = [*launcher, sys.executable, "-B", *flags, script]
        return product.start(*words, env=defaults | env, cwd=tmp_path)

    return run
