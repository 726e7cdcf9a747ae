"""Nothing fails or hangs that no rule asked for."""

import signal
from concurrent.futures import ThreadPoolExecutor


def test_threads_that_make_the_first_call_together(product):
    def failures(_):
        return product.run(None, "unasked", "allocate", 1).stdout

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(failures, range(8 if product.has_gpu else 100))) == {"0"}


def test_threads_that_stay_below_the_cap(product):
    flags = ["--memory=8MiB", "--device=sim"]
    assert product.run(None, "unasked", "allocate", 20000, flags=flags).stdout == "0"


def test_a_child_forked_while_the_loader_is_locked(product, tmp_path):
    result = product.run(None, "unasked", "fork", env={"FAULT_RECORD": tmp_path})
    assert result.stdout == f"0 {signal.SIGABRT.value} "
