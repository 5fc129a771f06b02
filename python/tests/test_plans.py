import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from helpers import assert_close, random, run_program

import brimstone
from brimstone import fft, plan_cache


@pytest.fixture
def small_cache():
    usual = plan_cache.max_bytes
    plan_cache.clear()
    plan_cache.max_bytes = 300_000
    yield
    plan_cache.max_bytes = usual


def test_a_plan_serves_every_array_like_the_first():
    x = random((4, 12, 10), "f4")
    plan = brimstone.Plan("rfft2", x, norm="ortho")
    assert plan.shape == (4, 12, 6)
    assert "r2c 12x10" in str(plan)
    plan_cache.clear()
    for other in (x, 2 * x, np.asfortranarray(x)):
        assert_close(plan(other), scipy.fft.rfft2(other, norm="ortho"))
    assert len(plan_cache) == 0


def test_a_plan_takes_a_length_an_axis_and_out():
    x = random((5, 3), "c16")
    out = np.empty((8, 3))
    assert brimstone.Plan("irfft", x, 8, 0)(x, out=out) is out
    assert_close(out, scipy.fft.irfft(x, 8, 0))


@pytest.mark.parametrize(
    ("name", "dtype"), [("fft", "c8"), ("fft", "f4"), ("irfft", "c16"), ("rfft", "i2"), ("dct", "c8")]
)
def test_a_small_plan_serves_every_layout_with_a_new_result_each_time(name, dtype):
    x = 9 * random((2, 64), dtype)
    plan, expected = brimstone.Plan(name, x), getattr(scipy.fft, name)(x)
    unaligned = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), 1)
    unaligned[...] = x
    for same in (x, np.asfortranarray(x), unaligned, x.astype(x.dtype.newbyteorder()), np.ma.array(x)):
        assert_close(plan(same), expected)
    for out in (np.empty_like(expected), np.empty_like(expected, order="F")):
        assert plan(x, out=out) is out
        assert_close(out, expected)
    assert not np.shares_memory(plan(x), plan(x))


def test_a_small_plan_checks_out():
    plan = brimstone.Plan("fft", np.ones(64, "c8"))
    for shift in (0, 1, 63, 64):
        whole = random(128, "c8")
        expected = scipy.fft.fft(whole[:64])
        assert_close(plan(whole[:64], out=whole[shift : shift + 64]), expected)
    read_only = np.frombuffer(bytes(512), "c8")
    for out, error in [(read_only, ValueError), (np.ones(63, "c8"), ValueError), (np.ones(64, "f8"), TypeError)]:
        with pytest.raises(error, match="out"):
            plan(whole[:64], out=out)


def test_a_plan_refuses_other_arrays_and_functions():
    plan = brimstone.Plan("fft", np.ones(8, "c8"))
    for x in (np.ones(9, "c8"), np.ones(8, "c16")):
        with pytest.raises(ValueError, match="the plan is for"):
            plan(x)
    with pytest.raises(ValueError, match="dct2"):
        brimstone.Plan("dct2", np.ones(8))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda plan: pickle.loads(pickle.dumps(plan))])
def test_a_plan_can_be_copied_and_pickled(duplicate):
    x = random((300, 200), "f4").T
    plan = duplicate(brimstone.Plan("rfft2", x, iter([64, 50]), norm="ortho"))
    assert_close(plan(x), scipy.fft.rfft2(x, (64, 50), norm="ortho"))
    assert len(pickle.dumps(plan)) < 1000
    with pytest.raises(ValueError, match="the plan is for"):
        plan(x.T)


def test_the_latest_plan_stays_even_beyond_the_bound(small_cache):
    x = np.ones(100003, "c16")
    fft.fft(np.ones(8))
    fft.fft(x)
    [plan] = plan_cache._plans.values()
    assert plan_cache.bytes > plan_cache.max_bytes
    fft.fft(x)
    assert list(plan_cache._plans.values()) == [plan]


def test_the_plan_used_least_recently_goes_first(small_cache):
    for n in (8, 9, 8):
        fft.fft(np.ones(n, "c8"))
    plan_cache.max_bytes = plan_cache.bytes - 1
    assert [plan.shape for plan in plan_cache._plans.values()] == [(8,)]


def test_a_full_cache_makes_room_for_several_plans_at_once(small_cache):
    plan_cache.max_bytes = 3_000_000
    counts = []
    for rows in range(1, 500):
        fft.fft(np.ones((rows, 8), "c8"))
        assert plan_cache.bytes <= plan_cache.max_bytes
        counts.append(len(plan_cache))
    assert min(np.diff(counts)) < -1
    assert plan_cache.bytes > 0.9 * plan_cache.max_bytes


RESIDENT = """
        import mmap
        def resident():
            with open("/proc/self/statm") as sizes:
                return int(sizes.read().split()[1]) * mmap.PAGESIZE
"""


def test_the_cache_counts_the_memory_that_it_holds():
    program = """
        fft.fft(np.ones(8, "c8"))
        before = resident()
        for rows in range(1, 1000):
            fft.fft(np.ones((rows, 8), "f4" if rows % 2 else "c8"))
        print((resident() - before) / plan_cache.bytes)
    """
    assert 0.5 < float(run_program(RESIDENT + program)) < 1.25


def test_clearing_the_cache_frees_borrowed_workspace():
    program = """
        x = np.ones((2048, 2049), "c8")
        before = resident()
        fft.irfft2(x)
        plan_cache.clear()
        print((resident() - before) / x.nbytes)
    """
    assert float(run_program(RESIDENT + program)) < 0.25


def test_the_cache_reuses_plans_and_can_be_cleared(small_cache):
    for _ in range(3):
        fft.fft(np.ones(64, "c8"))
    assert len(plan_cache) == 1
    assert plan_cache.bytes > 0
    plan_cache.clear()
    assert (len(plan_cache), plan_cache.bytes) == (0, 0)


def test_the_cache_stays_within_its_bound_under_threads(small_cache):
    def check(n):
        x = random(n, "c16")
        assert np.allclose(fft.fft(x), scipy.fft.fft(x), rtol=0, atol=1e-11)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [*range(1000, 1200)] * 2))
    assert 0 < plan_cache.bytes <= plan_cache.max_bytes
    assert len(plan_cache) < 200
    plan_cache.max_bytes = 0
    check(16)
    assert len(plan_cache) == 0


def test_other_threads_run_during_a_transform():
    x = np.zeros((256, 4096), "c8")
    out = np.empty_like(x)
    fft.fft(x, out=out)
    woken, seen = threading.Event(), []
    other = threading.Thread(target=lambda: (woken.wait(), seen.append(True)))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the other thread runs only where this one lets go of the GIL
    try:
        other.start()
        woken.set()
        for _ in range(1000):
            if not seen:
                fft.fft(x, out=out)
        assert seen
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_the_cpu_is_the_first_device():
    assert brimstone.devices()[0].name == "cpu"
