"""brimstone.signal on NumPy arrays, beside SciPy and sums in long double."""

import copy
import itertools
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from helpers import assert_convolved, assert_rounded, peak_bytes_of, random

from brimstone import signal

MODES = ["full", "same", "valid", "causal", "circular"]


def exactly(x, h, mode, correlate=False):
    """Over all axes."""
    x, h = x.astype("G"), h.astype("G")
    if mode == "circular":
        sign, taps = (-1, h.conj()) if correlate else (1, h)
        return sum(taps[j] * np.roll(x, sign * np.array(j), range(x.ndim)) for j in np.ndindex(h.shape))
    function = scipy.signal.correlate if correlate else scipy.signal.convolve
    if mode == "causal":
        return function(x, h, "full", "direct")[tuple(map(slice, x.shape))]
    return function(x, h, mode, "direct")


def pair(first, second, dtypes):
    return random(first, dtypes[0]), np.flip(random(second, dtypes[1]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtypes", [("f4", "f4"), ("f8", "f8"), ("c8", "f4"), ("f4", "c16"), ("c16", "c16")])
def test_every_mode_equals_direct_sums_either_way_round(mode, dtypes):
    for shapes in [(300, 17), (64, 64), ((20, 31), (4, 6)), ((7, 6, 9), (2, 3, 9))]:
        for x, h in [pair(*shapes, dtypes), pair(*shapes[::-1], dtypes)][: 1 if mode == "circular" else 2]:
            dtype = np.result_type(x, h)
            assert_convolved(signal.fftconvolve(x, h, mode), exactly(x, h, mode), dtype)
            assert_convolved(signal.Convolution(x, h, mode)(x), exactly(x, h, mode), dtype)
            expected = exactly(x, h, mode, correlate=True)
            assert_convolved(signal.Convolution(x, h, mode, correlate=True)(x), expected, dtype)
            for method in ("fft", "direct"):
                assert_convolved(signal.correlate(x, h, mode, method), expected, dtype)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError:
        return None


@pytest.mark.parametrize("mode", MODES[:3])
def test_broadcasting_and_refusals_are_scipys(mode):
    shapes = list(itertools.product([0, 1, 2, 5], [1, 3, 4]))
    calls = [("fftconvolve", None), ("fftconvolve", 0), ("oaconvolve", [-1]), ("correlate", "fft")]
    for first, second, (name, last) in itertools.product(shapes, shapes, calls):
        if name == "correlate" and 0 in first + second:  # SciPy fails on its way to the empty result
            continue
        x, h = pair(first, second, ("c16", "c16"))
        ours, theirs = (outcome(getattr(module, name), x, h, mode, last) for module in (signal, scipy.signal))
        assert (ours is None) == (theirs is None), (name, first, second)
        if theirs is not None:
            assert ours.shape == theirs.shape
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-13)


def test_dtypes_are_scipys():
    for dtypes in itertools.product(["?", "i1", "u1", "u2", "i4", "i8", "f2", "f4", ">f8", "c8"], repeat=2):
        x, h = (abs(2 * random(n, "f8")).astype(dtype) for n, dtype in zip((60, 20), dtypes, strict=True))
        for name in ("fftconvolve", "correlate"):
            ours, theirs = (getattr(module, name)(x, h) for module in (signal, scipy.signal))
            assert ours.dtype == theirs.dtype.newbyteorder("=") or "f2" in dtypes, dtypes
            np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize(("dtype", "bits"), [("i2", 15), ("i4", 31), ("i8", 26), ("i8", 63), ("u8", 64)])
def test_a_correlation_of_integers_is_exact_and_wraps_as_numpys_does(dtype, bits):
    rng = np.random.default_rng(1)
    x, h = (rng.integers(0 if dtype == "u8" else -(1 << bits), 1 << bits, n, dtype) for n in (700, 90))
    np.testing.assert_array_equal(signal.correlate(x[::-1], h), np.correlate(x[::-1], h, "full"), strict=True)


def test_each_channel_has_its_filter_and_keeps_its_nan():
    x, h = random((3, 4, 100), "f4"), random((4, 100), "f4")
    expected = scipy.signal.fftconvolve(x.astype("f8"), h[None].astype("f8"), axes=-1)[..., :100]
    convolution = signal.Convolution(x, h, "causal", -1)
    assert convolution.shape == x.shape
    assert_convolved(convolution(x), expected, "f4")
    x[1, 2, 50] = np.nan
    assert np.argwhere(np.isnan(convolution(x)).any(-1)).tolist() == [[1, 2]]


def test_views_integers_half_precision_and_out_cost_no_copy():
    h = random((5, 5), "f4")
    for dtype in ("f4", "f2", "u1"):
        x = abs(9 * random((600, 400), "f4")).astype(dtype)[::2].T
        expected = scipy.signal.fftconvolve(x.astype("f8"), h.astype("f8"), "same")
        convolution, out = signal.Convolution(x, h, "same", dtype="f4"), np.empty(x.shape, "f4", order="F")
        assert_convolved(convolution(x, out=out), expected, "f4")
        assert peak_bytes_of(lambda convolution=convolution, x=x, out=out: convolution(x, out=out)) < x.size / 4
        assert_rounded(signal.fftconvolve(x, h, "same", dtype="f2"), expected, "float16")


def test_out_may_be_either_array():
    for position in (0, 1):
        arrays = pair(50, 50, ("f8", "f8"))
        expected = exactly(*arrays, "circular")
        assert_convolved(signal.fftconvolve(*arrays, "circular", out=arrays[position]), expected, "f8")


def test_a_convolution_keeps_its_own_filter_and_takes_only_its_own_shape():
    x, h = pair((8, 30), (3, 4), ("f8", "f8"))
    convolution, expected = signal.Convolution(x, h), exactly(x, h, "full")
    h[...] = 0
    for same in (convolution, pickle.loads(pickle.dumps(convolution))):
        assert_convolved(same(np.asfortranarray(x)), expected, "f8")
    with pytest.raises(ValueError, match=r"\(8, 30\).*\(7, 30\)"):
        convolution(x[1:])


@pytest.mark.parametrize(
    ("shape", "mode", "axes"),
    [((4,), "full", None), ((2, 9), "valid", None), ((2, 9), "circular", None), ((2, 3), "causal", 1)],
)
def test_shapes_that_do_not_fit_are_both_named(shape, mode, axes):
    with pytest.raises(ValueError) as error:
        signal.fftconvolve(np.ones((3, 8)), np.ones(shape), mode, axes)
    assert f"(3, 8) and {shape}" in str(error.value)


@pytest.mark.parametrize("taps", [1, 2, 33, 1000])
@pytest.mark.parametrize(
    ("channels", "dtype", "taps_dtype"), [((), "f8", "f8"), ((3,), "f4", "c8"), ((2, 1), "i2", "f8")]
)
def test_a_filters_chunks_join_to_lfilter(taps, channels, dtype, taps_dtype):
    x, h = 9 * random((*channels, 9000), dtype), random(taps, taps_dtype)
    stream = signal.Filter(h)
    chunks = np.split(x, [0, 1, 1, 3, 700, 701, 701, 6000, 9000], axis=-1)
    results = list(map(stream, chunks))
    assert [result.shape for result in results] == [chunk.shape for chunk in chunks]
    assert_convolved(np.concatenate(results, -1), scipy.signal.lfilter(h.astype("G"), 1, x), taps_dtype)


@pytest.mark.parametrize(("decimation", "shift"), [(7, 0), (1, 0x13579BDF / 2**32), (5000, -1.375), (3, 2**-40)])
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_filter_shifts_and_decimates(decimation, shift, dtype):
    x, h = random((2, 20000), dtype), random(33, "f4")
    stream = signal.Filter(h, decimation=decimation, shift=shift)
    results = np.concatenate(list(map(stream, np.split(x, [0, 1, 1, 3, 700, 701, 701, 6000, 6001], axis=-1))), -1)
    shifted = x * np.exp(2j * np.arccos(np.longdouble(-1)) * (shift * np.arange(x.shape[-1]) % 1))
    expected = scipy.signal.lfilter(h.astype("G"), 1, shifted)[:, ::decimation]
    assert_convolved(results, expected, np.result_type(dtype, "c8" if shift else "f4"))


def test_a_filters_phase_is_exact_far_into_a_stream():
    stream = signal.Filter([1.0], shift=0.1)
    stream._position = 10 * 2**55  # 0.1 is 3602879701896397 / 2**55, so this is a whole number of turns
    assert_convolved(stream(np.ones(5)), np.exp(0.2j * np.pi * np.arange(5)), "c16")


def test_a_filter_needs_few_plans_for_chunks_of_every_length():
    stream = signal.Filter(np.ones(9))
    for n in range(0, 3000, 7):
        stream(np.ones(n))
    assert len(stream._plans) <= 10


def test_a_filter_survives_a_wrong_chunk_a_reused_buffer_and_a_copy():
    stream, buffer = signal.Filter([1, 10]), np.array([1.0, 2.0])
    assert stream([]).shape == (0,)
    np.testing.assert_allclose(stream(buffer), [1, 12])
    buffer[:] = 0
    for wrong in (np.ones((2, 2)), 1.0):
        with pytest.raises(ValueError, match="chunk"):
            stream(wrong)
    for same in (copy.deepcopy(stream), stream):
        np.testing.assert_allclose(same([3j]), [20 + 3j])
    with pytest.raises(ValueError, match="taps"):
        signal.Filter([])
    for name, value in (("decimation", 0), ("shift", np.inf)):
        with pytest.raises(ValueError, match=name):
            signal.Filter([1], **{name: value})


def test_scipys_own_tests_pass():
    subprocess.run([sys.executable, Path(__file__).with_name("scipy_signal_suite.py"), "-m", "not slow"], check=True)
