"""Every run finds the files and the input that the first did, and the user's files survive."""

import os
import signal
import subprocess
import time

import pytest


def state(folder):
    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        status = path.stat()
        return status.st_mode, path.is_file() and (path.read_bytes(), status.st_mtime_ns)

    return {path: describe(path) for path in folder.rglob("*")}


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def folder(tmp_path):
    """The user's folder. The test fails unless it ends as it began."""
    folder = tmp_path / "user"
    texts = {"results.csv": "precious\n", "data/a": "a", "data/b": "b", "script": "true"}
    for name, text in (texts | {"keep/c": "kept", "other/c": "another"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "link").symlink_to("script")
    (folder / "dangling").symlink_to("data/nowhere")
    before = state(folder)
    yield folder
    wait_until(lambda: (folder / "results.csv").read_text() == "precious\n")
    assert state(folder) == before


@pytest.fixture
def start(product, folder):
    def start(*words, **options):
        command = [product.command, "sweep", *words]
        return subprocess.Popen(command, cwd=folder, env=product.environment(), **options)

    return start


@pytest.mark.parametrize("engine", ["restart", "fork"])
@pytest.mark.parametrize("scenario", ["overwrites", "rearranges", "only_on_failure"])
def test_runs_do_not_see_each_other(product, sweep, folder, scenario, engine):
    flags = ["-j3", f"--engine={engine}"]
    result = sweep(product.program("writes_files"), scenario, flags=flags, cwd=folder)
    result.assert_clean()
    assert {"a GPU call failed"} == {trial["output"] for trial in result.trials}


def test_what_a_shell_changes_is_put_back(product, sweep, folder):
    script = f"{product.program('writes_files')} > out && mv out results.csv && rm -r data"
    sweep("sh", "-c", script, cwd=folder).assert_clean()


def test_chaos_runs_are_put_back(product, folder):
    command = [product.program("writes_files"), "rearranges"]
    result = product.gpufault("chaos", "--runs=6", "--", *command, cwd=folder)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_files_survive_a_signal(product, folder, start, number):
    with start("--", product.program("writes_files"), "waits") as process:
        wait_until(lambda: (folder / "results.csv").read_text() == "half")
        process.send_signal(number)


def test_a_ctest_test_leaves_its_files_for_the_next(product, sweep, folder, tmp_path):
    program = product.program("writes_files")
    (tmp_path / "CTestTestfile.cmake").write_text(
        f'add_test(first sh -c "{program} > ../made")\n'
        f'add_test(second sh -c "grep -q done ../made && {program}")\n'
        f'set_tests_properties(first second PROPERTIES WORKING_DIRECTORY "{folder}")\n'
        "set_tests_properties(second PROPERTIES DEPENDS first)\n"
    )
    sweep(flags=["--ctest", tmp_path]).assert_clean()
    assert (tmp_path / "made").read_text() == "done\n"


def test_a_framework_s_cache_is_left_to_it(product, sweep, folder, tmp_path):
    program = product.program("writes_files")
    script = f"mkdir -p ~/.triton; echo >> ~/.triton/built; echo > ~/mine; {program}"
    sweep("sh", "-c", script, cwd=folder, env={"HOME": tmp_path}).assert_clean()
    assert (tmp_path / ".triton/built").exists()
    assert not (tmp_path / "mine").exists()


def test_piped_input_reaches_every_run(product, sweep, folder):
    sweep(
        product.program("writes_files"), "reads_input", input="piped\n", cwd=folder
    ).assert_clean()


def test_a_pipe_that_nobody_reads_is_left_open_and_unread(product, sweep, folder):
    reader, writer = os.pipe()
    os.write(writer, b"for the next command")
    sweep(product.program("writes_files"), stdin=reader, cwd=folder).assert_clean()
    os.close(writer)
    assert os.read(reader, 100) == b"for the next command"


def test_a_fifo_is_read_once(product, start, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    words = ["--input", tmp_path / "fifo", "--", product.program("writes_files"), "reads_input"]
    with start(*words) as process:
        (tmp_path / "fifo").write_text("piped\n")
    assert process.returncode == 0


def test_a_fifo_with_no_writer_does_not_outlast_sigterm(product, start, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    script = f"echo started > {tmp_path}/started; cat"
    with start("--input", tmp_path / "fifo", "--", "sh", "-c", script) as process:
        wait_until((tmp_path / "started").exists)
        process.terminate()
        assert process.wait(timeout=60) != 0
