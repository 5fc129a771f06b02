"""How many threads a call uses."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import run_program

from brimstone import fft


def test_set_workers_holds_within_its_block_and_thread():
    usual = fft.get_workers()
    with fft.set_workers(7):
        with fft.set_workers(-1):
            assert fft.get_workers() == os.cpu_count()
        assert fft.get_workers() == 7
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(fft.get_workers).result() == usual
    assert fft.get_workers() == usual
    with pytest.raises(ValueError, match="zero"), fft.set_workers(0):
        pass


@pytest.mark.parametrize("limit", ["fft.set_workers(1)", "threadpoolctl.threadpool_limits(1)"])
def test_a_limit_holds_for_every_entry_point(limit, monkeypatch):
    pytest.importorskip("threadpoolctl")
    monkeypatch.setenv("BRIMSTONE_THREADS", "2")
    program = f"""
        import os, threadpoolctl
        x = np.ones((512, 4096), "c8")
        plan = brimstone.Plan("fft", x)
        before = len(os.listdir("/proc/self/task"))
        def new_threads():
            fft.fft(x), plan(x), brimstone.scale(x, 1), list(brimstone.pipeline(x.ravel(), 4096, device="cpu"))
            return len(os.listdir("/proc/self/task")) - before
        with {limit}:
            print(new_threads())
        print(new_threads())
    """
    assert run_program(program).split() == ["0", "1"]


def test_threadpoolctl_sees_the_thread_count():
    threadpoolctl = pytest.importorskip("threadpoolctl")

    def counts():
        return [pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "brimstone"]

    usual = fft.get_workers()
    with threadpoolctl.threadpool_limits(5, user_api="brimstone"):
        assert counts() == [fft.get_workers()] == [5]
    assert counts() == [usual]
