"""A terminal shows how far a sweep has come."""

import contextlib
import os
import pty
import re


def test_suite_shows_its_test_and_the_time_left(product, tmp_path):
    command = f"sleep 0.25; exec {product.program('bench_sites')}"
    (tmp_path / "CTestTestfile.cmake").write_text(
        "".join(f'add_test(t{bits} sh -c "{command} {bits} 1")\n' for bits in (2, 3))
    )
    ours, theirs = pty.openpty()
    flags = ["--engine=restart", "--quick", "-j1", "--ctest", tmp_path]
    product.gpufault("sweep", *flags, capture_output=False, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    assert re.search(rb"test 2/2: trials \[#+\.+\] \d/8, \d+:\d\d left", shown), shown
