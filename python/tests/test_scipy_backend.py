import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from helpers import assert_close, random, run_program

import brimstone


def test_the_backend_alone_serves_ffts():
    x = random((4, 30), "f4")
    with scipy.fft.set_backend(brimstone.scipy_backend, only=True):
        results = scipy.fft.rfft2(x), scipy.fft.rfftn(x=x, workers=2), scipy.fft.rfft2(x, None, (0, 1), None, False, 1)
    for result in results:
        assert_close(result, scipy.fft.rfft2(x))


def test_what_we_lack_is_handed_back():
    x = random(16, "f8")
    with scipy.fft.set_backend(brimstone.scipy_backend):
        hankel, extended = scipy.fft.fht(x, 0.1, 0), scipy.fft.fft(x.astype(np.longdouble))
    assert_close(hankel, scipy.fft.fht(x, 0.1, 0))
    assert extended.dtype == np.clongdouble


@pytest.mark.parametrize("x", [random((4, 6), "g"), random((4, 6), "g").tolist(), random((2,) * 17, "f8")])
def test_a_call_that_is_handed_back_keeps_its_iterators(x):
    arguments = {"s": iter([3, 5]), "axes": iter([0, 1])}
    assert brimstone.scipy_backend.__ua_function__(scipy.fft.fftn, (x,), arguments) is NotImplemented
    with scipy.fft.set_backend(brimstone.scipy_backend):
        result = scipy.fft.fftn(x, **arguments)
    np.testing.assert_array_equal(result, scipy.fft.fftn(x, (3, 5), (0, 1)))


def test_jax_arrays_are_handed_back(monkeypatch):
    pytest.importorskip("jax")
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    program = """
        import jax, scipy.fft
        with scipy.fft.set_backend(brimstone.scipy_backend):
            for function in (scipy.fft.fft, jax.jit(lambda x: scipy.fft.fft(x))):
                result = function(jax.numpy.ones(4))
                assert isinstance(result, jax.Array) and result[0] == 4
    """
    run_program(program)


def test_any_other_librarys_array_is_handed_back():
    class Foreign:
        def __array_namespace__(self):
            raise AssertionError

    assert brimstone.scipy_backend.__ua_function__(scipy.fft.fft, (Foreign(),), {}) is NotImplemented


def test_overwrite_x_transforms_in_place_where_the_result_fits():
    x = random((6, 10), "c16")
    read_only = np.broadcast_to(x.copy(), x.shape)
    frames = np.lib.stride_tricks.as_strided(x.copy(), (6, 10), (16, 16))
    for name, given, s, in_place in [
        ("fftn", x.copy(), None, True),
        ("ifft2", x.astype("c8")[:, ::2], (6, 5), True),
        ("fftn", x.copy(), (6, 12), False),
        ("fftn", x.real.copy(), None, False),
        ("fftn", x.astype(">c16"), None, False),
        ("irfftn", x.copy(), None, False),
        ("fftn", read_only, None, False),
        ("fftn", frames, None, False),
    ]:
        expected = getattr(scipy.fft, name)(given, s)
        with scipy.fft.set_backend(brimstone.scipy_backend, only=True):
            result = getattr(scipy.fft, name)(given, s, overwrite_x=True)
        assert_close(result, expected)
        assert np.shares_memory(result, given) == in_place


def test_scipys_own_tests_pass():
    subprocess.run([sys.executable, Path(__file__).with_name("scipy_suite.py")], check=True)
