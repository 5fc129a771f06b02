"""Whatever float cannot hold is computed in double, and what is no number is not passed off as a measurement."""

from pathlib import Path

import numpy as np
import pytest
from samples import assert_close, noise, spectrogram, welch, widened


def result(brimstone, words, x, piped=False):
    np.save("in.npy", x)
    if piped:
        brimstone(f"{words} - out.npy --format npy", input=Path("in.npy").read_bytes())
    else:
        brimstone(f"{words} in.npy out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize("size", [1e-21, 1e-42, 1e25])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("piped", [False, True])
def test_spectra_of_very_small_and_very_large_floats(brimstone, device, size, dtype, piped):
    x = (widened(noise(5000, dtype)) * size).astype(dtype)
    assert_close(result(brimstone, f"psd --device {device}", x, piped), welch(x)[1])
    assert_close(result(brimstone, f"spectrogram --device {device}", x, piped), spectrogram(x)[2])


@pytest.mark.parametrize(
    ("option", "factor", "rate"), [("--scale 1e-30", 1e-30, 1), ("--scale 1e30", 1e30, 1), ("--rate 1e60", 1, 1e60)]
)
def test_options_may_take_integers_out_of_floats_range(brimstone, option, factor, rate):
    x = noise(5000, "i2")
    assert_close(result(brimstone, f"psd {option}", x), welch(widened(x) * factor, fs=rate)[1])


@pytest.mark.parametrize("dtype", ["i4", ">u4", "i8"])
def test_wide_integers_keep_their_low_bits(brimstone, dtype):
    x = (2**30 + 8 * noise(20000, "f8")).astype(dtype)
    np.testing.assert_allclose(result(brimstone, "psd", x), welch(x)[1], rtol=1e-5)
    assert np.array_equal(result(brimstone, "scale 1", x), x)


@pytest.mark.parametrize(("before", "after"), [(1, 1e25), (1, 1e-25), (0, 1e-25)])
@pytest.mark.parametrize("words", ["spectrogram", "psd --every 7", "psd --every 7 --max-hold", "psd"])
@pytest.mark.parametrize("piped", [False, True])
def test_a_recording_may_leave_floats_range_at_any_time(brimstone, device, before, after, words, piped):
    x = noise(400_000, "c8") * np.repeat([before, after], [300_123, 99_877]).astype("f4")
    frames = spectrogram(x, nperseg=300, noverlap=100, window="hann")[2]
    every = {"spectrogram": 1, "psd": len(frames)}.get(words, 7)
    combine = np.max if "max" in words else np.mean
    rows = result(brimstone, f"{words} --size 300 --overlap 100 --window hann --device {device}", x, piped)
    for first, row in zip(range(0, len(frames), every), np.atleast_2d(rows), strict=True):
        expected = combine(frames[first : first + every], 0)
        assert np.abs(row - expected).max() <= 2e-6 * expected.max()


@pytest.mark.parametrize(("size", "cause"), [(1e-170, "too small"), (1e170, "too great")])
def test_power_beyond_double_is_refused(brimstone, size, cause):
    np.save("in.npy", noise(1000, "f8") * size)
    brimstone.refuses("psd in.npy out.png", cause)
    assert_close(result(brimstone, f"psd --scale {1 / size}", noise(1000, "f8") * size), welch(noise(1000, "f8"))[1])


@pytest.mark.parametrize(("name", "size"), [("fft", 1e38), ("rfft2", 1e38), ("ifft", 1e-43), ("irfft", 1e-38)])
def test_transforms_of_very_small_and_very_large_floats(brimstone, name, size):
    x = (np.tanh(noise((2, 100), "f8")) * [[1], [size]]).astype("f4")
    assert_close(result(brimstone, name, x)[1], getattr(np.fft, name)(widened(x))[1])


@pytest.mark.parametrize(("alpha", "size"), [("1e30", 1e30), ("1e-30", 1e-30), ("1e-50", 1e30), ("1e39j", 1e-9)])
def test_products_beyond_float(brimstone, alpha, size):
    x = noise(100, "f4") * np.float32(size)
    assert_close(result(brimstone, f"scale {alpha}", x), widened(x) * complex(alpha))


@pytest.mark.parametrize("value", [np.nan, -np.inf])
@pytest.mark.parametrize("dtype", ["f2", "f4", "c8", ">f8"])
@pytest.mark.parametrize("words", ["psd in.npy out.png", "psd in.npy out.npy --max-hold"])
def test_a_single_spectrum_names_the_sample_that_is_no_number(brimstone, value, dtype, words):
    x = noise(100_000, dtype)
    x[77_777] = value
    np.save("in.npy", x)
    brimstone.refuses(words, "sample 77777 of in.npy")


def test_a_sample_that_no_frame_holds_may_be_anything(brimstone):
    x = np.append(noise(1024, "f4"), np.float32("nan"))
    assert_close(result(brimstone, "psd", x), welch(x[:-1])[1])


@pytest.mark.parametrize("option", ["", "--max-hold"])
def test_rows_show_where_a_sample_is_no_number(brimstone, option):
    x = noise(4096, "f4")
    x[1300] = np.nan
    rows = result(brimstone, f"psd --every 4 --overlap 0 {option}", x)
    assert np.isnan(rows).sum(1).tolist() == [0, 129, 0, 0]
