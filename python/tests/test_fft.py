import itertools
import pickle

import numpy as np
import pytest
import scipy.fft
from helpers import NAMES, assert_close, assert_hermitian, input_for, peak_bytes_of, random

from brimstone import fft


def assert_like_scipy(name, x, *args, **kwargs):
    before = np.copy(x)
    assert_close(getattr(fft, name)(x, *args, **kwargs), getattr(scipy.fft, name)(x, *args, **kwargs))
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("norm", [None, "backward", "ortho", "forward"])
@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_every_function_equals_scipys(name, double, norm):
    assert_like_scipy(name, input_for(name, (3, 10, 21), double), norm=norm)


@pytest.mark.parametrize("name", NAMES)
def test_lengths_crop_and_pad_along_any_axes(name):
    x = input_for(name, (6, 9, 8))
    if name[-1] in "2n":
        choices = [((4, 13), (2, 0)), ((12, 3), (0, 1)), ((-1, 5), (1, -1)), ([7, 30], [-2, -1]), (5, 1)]
    else:
        choices = [(1, 0), (4, 0), (7, 1), (20, 1), (31, -1), (np.int64(8), np.int8(2))]
    for lengths, axes in choices:
        assert_like_scipy(name, x, lengths, axes)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("name", [name for name in NAMES if name[-1] not in "2n"])
def test_a_lone_line_gives_the_bits_of_a_batch_of_one(name, dtype):
    function = getattr(fft, name)
    for length, n, norm in itertools.product([2, 3, 4, 101, 200], [None, 2, 3, 64, 333], [None, "ortho", "forward"]):
        x = random(length, dtype)
        if name in ("rfft", "ihfft"):
            x = x.real.copy()
        np.testing.assert_array_equal(function(x, n, norm=norm), function(x[None], n, norm=norm)[0], strict=True)


@pytest.mark.parametrize("name", NAMES)
def test_strided_views_work(name):
    x = input_for(name, (6, 12, 20))
    frames = np.lib.stride_tricks.sliding_window_view(x[0, 0], 8)
    for view in (
        x.T,
        x[::2, 1:, ::3],
        x[::-1, :, ::-2],
        x[..., ::-1],
        x[:, None, 3],
        np.broadcast_to(x[0, 0], (4, 20)),
        frames,
    ):
        assert_like_scipy(name, view)


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "dctn"])
def test_a_short_axis_of_a_large_transposed_volume_works(name):
    for lengths in (256, 4, 130), (130, 6, 256):
        x = input_for("rfft" if name == "dctn" else name, lengths)
        for order in (2, 0, 1), (1, 2, 0), (2, 1, 0):
            for axes in (order.index(1),), (order.index(1), order.index(2)):
                assert_like_scipy(name, x[::-1].transpose(order), axes=axes)


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "dctn"])
def test_interleaved_channels_of_any_count_work(name, double):
    for channels in range(2, 10):
        for lengths in (8192,), (1125,), (6, 150):
            x = input_for("rfft" if name == "dctn" else name, (*lengths, channels), double)
            for view in x, x[..., ::-1], x[..., 1:]:
                assert_like_scipy(name, view, s=lengths, axes=range(len(lengths)))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "c8", "c16", ">f4", ">c16"])
def test_dtypes_are_promoted_as_scipy_does(dtype):
    x = (abs(random(12, "f8")) * 9).astype(dtype)
    for name in ["fft", "irfft"] if x.dtype.kind == "c" else ["fft", "irfft", "rfft"]:
        assert_like_scipy(name, x)


def test_lists_and_awkward_addresses_work():
    assert_like_scipy("fft2", [[1, 2], [3, 5]])
    for padding in ("u1", "f4"):
        records = np.zeros(10, [("padding", padding), ("value", "c8")])
        records["value"] = random(10, "c8")
        assert_close(fft.fft(records["value"]), scipy.fft.fft(records["value"].copy()))


def test_cropping_keeps_the_first_samples():
    np.testing.assert_allclose(fft.rfft(np.arange(8), n=4), [6, -2 + 2j, -2], atol=1e-15)


def test_empty_arrays_give_empty_or_zero_results():
    assert fft.rfft(np.zeros((0, 2, 16))).shape == (0, 2, 9)
    assert_like_scipy("fft", np.zeros((2, 0)), n=4)


@pytest.mark.parametrize("dtype", ["c8", "f4", "i2"])
def test_a_transform_over_no_axes_is_a_copy(dtype):
    for x in (random((3, 4), dtype), np.ones((), dtype)):
        result = fft.fftn(x, axes=())
        np.testing.assert_array_equal(result, scipy.fft.fftn(x, axes=()), strict=True)
        assert not np.shares_memory(result, x)


@pytest.mark.parametrize("name", ["irfft2", "irfftn", "hfft2", "hfftn"])
def test_one_column_of_bins_gives_one_column_of_points(name):
    assert_like_scipy(name, random((3, 1), "c16"), norm="ortho")


@pytest.mark.parametrize("name", ["fft", "irfft", "fftn", "ifftn", "rfftn", "irfftn"])
def test_more_axes_than_a_native_plan_has(name):
    x = input_for(name, (2,) * 17 + (3,))
    assert_like_scipy(name, x, norm="ortho")
    assert_like_scipy(name, x.T.real)
    assert_like_scipy(name, x.reshape((1,) * 10 + x.shape), (3, 1, *x.shape[2:-1], 4) if name[-1] == "n" else 4)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
@pytest.mark.parametrize("name", ["fft", "ifft"])
def test_the_spectrum_of_real_input_is_exactly_hermitian(name, dtype):
    for n in [*range(1, 70), 127, 1024, 10007]:
        x = (9 * random((2, n), "f8")).astype(dtype)
        assert_hermitian(getattr(fft, name)(x), 1)
        assert_like_scipy(name, x)


def test_real_input_is_exactly_hermitian_over_any_axes_and_layout():
    rng = np.random.default_rng(2)
    for _ in range(200):
        shape = rng.choice([1, 2, 3, 4, 7, 16, 37], rng.integers(1, 5))
        axes = tuple(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)])
        s = rng.choice([-1, -1, 1, 2, 5, 18], len(axes))
        x = np.flip(random(shape, rng.choice(["f4", "f8"])), 0)
        expected = scipy.fft.ifftn(x, s, axes)
        for out in (None, np.full_like(expected, np.nan, order="F")[::-1]):
            result = fft.ifftn(x, s, axes, out=out)
            assert_hermitian(result, axes)
            assert np.allclose(result, expected, rtol=0, atol=20 * np.finfo(x.dtype).eps)
    assert_hermitian(fft.fftn(random((3, 4, *[2] * 16), "f4")), tuple(range(18)))


@pytest.mark.parametrize(("name", "dtype"), [("fft", "f4"), ("rfft", "i2"), ("irfft", "f2"), ("fftn", ">c8")])
def test_input_is_cropped_before_it_is_converted(name, dtype):
    x = np.zeros(1 << 22, dtype)
    assert peak_bytes_of(lambda: getattr(fft, name)(x, 8)) < 1 << 16


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("fft", {"n": 0}, ValueError),
        ("fft", {"n": -1}, ValueError),
        ("fft", {"n": 4.0}, TypeError),
        ("fft", {"axis": 2}, IndexError),
        ("fft", {"norm": "unit"}, ValueError),
        ("fft", {"axis": 2**70}, IndexError),
        ("fft", {"workers": 0}, ValueError),
        ("fft", {"workers": -9999}, ValueError),
        ("fft", {"plan": object()}, NotImplementedError),
        ("rfft", {}, TypeError),
        ("irfft", {"axis": 0}, ValueError),
        ("irfftn", {"axes": ()}, ValueError),
        ("fftn", {"axes": (0, -2)}, ValueError),
        ("fftn", {"axes": (5,)}, ValueError),
        ("fftn", {"s": (2, 2, 2)}, ValueError),
        ("fftn", {"s": (2,), "axes": (0, 1)}, ValueError),
        ("fft2", {"s": (2.5, 2)}, ValueError),
    ],
)
def test_errors_are_scipys(name, arguments, error):
    x = np.ones((1, 4), "c8")
    fft.fft(x, n=4)  # a cached plan must not let a bad argument through
    for module in (scipy.fft, fft):
        with pytest.raises(error):
            getattr(module, name)(x, **arguments)


def test_what_is_beyond_the_library_is_refused():
    with pytest.raises(TypeError, match="not supported"):
        fft.fft(np.ones(4, np.longdouble))
    for n in (2**40, 2**70, 10**400):
        with pytest.raises(ValueError, match="too large"):
            fft.fft(np.ones(4), n, norm="ortho")
    with pytest.raises(ValueError, match="too large"):
        fft.fftn(np.ones((1,) * 32), (2**36,) * 32, norm="ortho")


def test_out_takes_the_result_and_nothing_is_copied():
    x = random((64, 8192), "c8")[:, ::2]
    frame = np.zeros((4096, 130), "c8")
    out = frame[:, 1:129:2].T
    assert peak_bytes_of(lambda: fft.fft(x, out=out)) < x.nbytes / 10
    assert fft.fft(x, out=out) is out
    assert_close(out, scipy.fft.fft(x))
    assert not frame[:, ::2].any()


def test_out_may_be_the_input():
    x = random((5, 24), "c16")
    expected = scipy.fft.fft2(x)
    assert_close(fft.fft2(x, out=x), expected)

    padded = random((5, 26), "f4")
    expected = scipy.fft.rfft2(padded[:, :24])
    assert_close(fft.rfft2(padded[:, :24], out=padded.view("c8")), expected)


def test_out_may_overlap_the_input_in_any_way():
    for source, target, n in [(np.s_[:8], np.s_[4:], None), (np.s_[:5], np.s_[:9], 9), (np.s_[:], np.s_[::-1], None)]:
        for part in (np.asarray, np.real, np.imag):
            whole = random(12, "c8")
            expected = scipy.fft.fft(part(whole)[source], n)
            assert_close(fft.fft(part(whole)[source], n, out=whole[target]), expected)


def test_overwrite_x_leaves_the_input_alone():
    x = np.ones(8, "c8")
    fft.fft(x, overwrite_x=True)
    assert np.all(x == 1)


def test_a_bad_out_is_refused_and_left_alone():
    whole = np.ones(12, "c8")
    x = whole[:8]
    for out, error, words in [
        (np.ones(8, "c16"), TypeError, "complex128"),
        (np.ones(9, "c8"), ValueError, "shape"),
        (np.ones(8, ">c8"), ValueError, "byte order"),
        (np.broadcast_to(whole[0], 8), ValueError, "read-only"),
        (np.lib.stride_tricks.as_strided(whole, (8,), (0,)), ValueError, "overlap"),
        ([1] * 8, TypeError, "array"),
    ]:
        with pytest.raises(error, match=words):
            fft.fft(x, out=out)
        assert np.all(np.equal(out, 1))


def test_shifts_and_frequencies_equal_scipys():
    x = np.arange(35).reshape(5, 7)
    for axes in (None, 0, (1,)):
        np.testing.assert_array_equal(fft.fftshift(x, axes), scipy.fft.fftshift(x, axes))
        np.testing.assert_array_equal(fft.ifftshift(x, axes), scipy.fft.ifftshift(x, axes))
    np.testing.assert_array_equal(fft.fftfreq(7, 0.5), scipy.fft.fftfreq(7, 0.5))
    np.testing.assert_array_equal(fft.rfftfreq(8, d=2), scipy.fft.rfftfreq(8, d=2))


def test_next_fast_len_is_near_and_stable():
    assert [fft.next_fast_len(n) for n in (0, 1, 1021, 1024)] == [0, 1, 1024, 1024]
    for real in (False, True):
        n = fft.next_fast_len(93059, real)
        assert 93059 <= n < 1.1 * 93059
        assert fft.next_fast_len(n, real) == n
    with pytest.raises(ValueError, match="-1"):
        fft.next_fast_len(-1)


@pytest.mark.parametrize("real", [False, True])
def test_prev_fast_len_is_the_greatest_fast_length(real):
    fast = [n for n in range(200) if fft.next_fast_len(n, real) == n]
    assert [fft.prev_fast_len(n, real) for n in range(200)] == [max(m for m in fast if m <= n) for n in range(200)]
    assert fft.prev_fast_len(2**36, real) == 2**36
    with pytest.raises(ValueError, match="-1"):
        fft.prev_fast_len(-1)


def test_functions_pickle_by_name():
    assert pickle.loads(pickle.dumps(fft.rfft2)) is fft.rfft2
