import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401  (it loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from burnish.parallel.blas import single_threaded

KERNEL = """
from burnish.parallel.kernels import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""
FORK = """
import os, burnish

burnish.read(b"a,b\\n1,x\\n")
if not os.fork():
    try:
        burnish.read(b"a,b\\n1,x\\n")
    except burnish.BurnishError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


def run(script, folder):
    path = folder / "script.py"
    if not path.exists():
        path.write_text(script)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return subprocess.check_output([sys.executable, path], env=environment, text=True, timeout=120)


def test_a_damaged_cache_is_rebuilt(tmp_path):
    assert run(KERNEL, tmp_path) == "42 0\n"
    for file in tmp_path.rglob("*.nb?"):
        os.truncate(file, 0)
    assert [run(KERNEL, tmp_path) for _ in range(2)] == ["42 0\n", "42 1\n"]


def test_a_forked_process_is_refused_with_the_remedy(tmp_path):
    assert 'get_context("spawn")' in run(FORK, tmp_path)


def test_blas_has_its_threads_back_after_holds_that_overlap():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        first, second = single_threaded(), single_threaded()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_any_thread_can_hold_blas_after_the_main_one_has():
    def counts_while_held():
        with single_threaded():
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as pool:
        assert counts_while_held() == {1}
        assert pool.submit(counts_while_held).result() == {1}
