"""Half precision and dtype=, on NumPy arrays. test_foreign_arrays.py has the types that NumPy lacks."""

import numpy as np
import pytest
import scipy.fft
from helpers import NAMES, R2R_NAMES, assert_close, assert_rounded, peak_bytes_of, random

import brimstone
from brimstone import fft


@pytest.mark.parametrize("name", NAMES + R2R_NAMES)
def test_half_input_gives_scipys_result(name):
    x = random((5, 12, 30), "f2")[:, ::-1, 1::2]
    assert_close(getattr(fft, name)(x), getattr(scipy.fft, name)(x))


@pytest.mark.parametrize("name", ["fft", "rfft2", "ihfftn", "dct", "idstn"])
def test_half_input_is_not_copied(name):
    x, function = random((256, 512), "f2"), getattr(fft, name)
    out = function(x)
    assert peak_bytes_of(lambda: function(x, out=out)) < x.nbytes / 4


@pytest.mark.parametrize(("name", "dtype"), [("irfft2", "c8"), ("hfft", "c16"), ("dctn", "f2"), ("dst", "i2")])
def test_out_or_dtype_asks_for_a_half_result(name, dtype):
    x, function = 9 * random((6, 21), dtype), getattr(fft, name)
    expected = getattr(scipy.fft, name)(x)
    out = np.empty(expected.shape, "f2", order="F")
    plan = brimstone.Plan(name, x, dtype="float16")
    for result in (function(x, dtype=np.float16), function(x, out=out), plan(x)):
        assert result.dtype == np.float16
        assert_rounded(result, expected, "float16")


def test_only_a_result_that_does_not_fit_overflows():
    x = np.full((64, 64), 60000, "f2")
    assert fft.dctn(x, norm="forward", out=x)[0, 0] == 60000
    assert np.isinf(fft.dct(np.full(8, 60000, "f2"), dtype="f2")[0])


def test_half_input_may_lie_where_a_wider_result_goes():
    out = np.zeros(64, "f4")
    x = out.view("f2")[:64]
    x[:] = random(64, "f2")
    expected = scipy.fft.dct(x)
    assert_close(fft.dct(x, out=out), expected)


def test_dtype_chooses_the_precision():
    x = np.arange(24, dtype="i2")
    assert_close(fft.rfft(x, dtype="c8"), scipy.fft.rfft(x.astype("f4")))
    assert_close(fft.fft(x.astype("f2"), dtype=complex), scipy.fft.fft(x))


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("fft", {"dtype": "f2"}, "dtype is float16"),
        ("dct", {"dtype": "c8"}, "dtype is complex64"),
        ("dct", {"dtype": int}, "dtype is int64"),
        ("fft", {"out": np.empty(4, "f2")}, "out is of float16"),
        ("dct", {"out": np.empty(4, "f2"), "dtype": "f4"}, "out is of float16"),
    ],
)
def test_a_dtype_that_cannot_hold_the_result_is_refused(name, arguments, words):
    with pytest.raises(TypeError, match=words):
        getattr(fft, name)(np.ones(4, "f4"), **arguments)


def test_a_pipeline_reads_half_samples():
    x = random(256, "f2")
    rows = np.concatenate([block.rows for block in brimstone.pipeline(x, 64)])
    assert_close(rows, scipy.fft.rfft(x.reshape(4, 64)))
