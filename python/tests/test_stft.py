"""brimstone.signal.stft and istft on NumPy arrays. test_foreign_arrays.py compares them with PyTorch's."""

import numpy as np
import pytest
from helpers import assert_convolved, peak_bytes_of, random
from numpy.lib.stride_tricks import sliding_window_view

from brimstone import signal

NUMPY_MODES = {"reflect": "reflect", "constant": "constant", "replicate": "edge", "circular": "wrap"}


@pytest.mark.parametrize("mode", NUMPY_MODES)
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize(
    ("samples", "n", "hop"), [(3000, 400, 160), (40, 63, 5), (64, 64, 64), (90, 16, 37), (5, 1, 1)]
)
def test_frames_are_transforms_of_the_padded_signal(mode, dtype, samples, n, hop):
    x, window = random((2, 3, 2 * samples), dtype)[..., ::-2], random(n, "f4")
    padded = np.pad(x.astype("c16"), [(0, 0), (0, 0), (n // 2, n // 2)], NUMPY_MODES[mode])
    exact = np.fft.fft(sliding_window_view(padded, n, -1)[..., ::hop, :] * window).swapaxes(-1, -2)
    ours = signal.stft(x, n, hop, window=window, pad_mode=mode)
    assert_convolved(ours, exact if dtype == "c8" else exact[..., : n // 2 + 1, :], np.result_type(dtype, "c8"))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize(("n", "hop"), [(400, 160), (1024, 256), (63, 5)])
def test_the_inverse_restores_the_signal(dtype, n, hop):
    x = random((2, 70001), dtype)
    options = {"window": np.hamming(n).astype("f4"), "normalized": n == 63}
    spectra = signal.stft(x, n, hop, **options)
    assert_convolved(signal.istft(spectra, n, hop, length=70001, return_complex="c" in dtype, **options), x, dtype)


def test_a_nan_reaches_only_its_own_frame():
    spectra = signal.stft(random((2, 640), "f4"), 64, 16)
    spectra[0, 3, 10] = np.nan
    assert np.flatnonzero(np.isnan(signal.istft(spectra, 64, 16))).tolist() == list(range(128, 192))


def test_a_window_that_is_changed_takes_effect():
    x, window = random(256, "f8"), np.ones(32)
    first = signal.stft(x, 32, window=window)
    window *= 2
    np.testing.assert_array_equal(signal.stft(x, 32, window=window), 2 * first)


@pytest.mark.parametrize("length", [32, 21])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i4"])
def test_a_window_gives_the_same_as_an_operand_and_in_the_plan(length, dtype):
    x, window = random((3, 256), "f8"), (8 * random(2 * length, "f8")).astype(dtype)[::-2]
    in_plan = signal.stft(x, 32, win_length=length, window=window.tolist())
    assert_convolved(signal.stft(x, 32, win_length=length, window=window), in_plan, "c16")


def test_the_signal_is_not_copied():
    x = random(1 << 20, "f4")
    assert peak_bytes_of(lambda: signal.stft(x, 256, 256)) < 1.2 * x.nbytes


def test_an_empty_batch_gives_an_empty_result():
    assert signal.istft(signal.stft(np.zeros((0, 64)), 16), 16).shape == (0, 64)


@pytest.mark.parametrize(
    ("function", "shape", "options", "words"),
    [
        (signal.stft, 8, {}, r"\(8,\).*reflect padding of 8"),
        (signal.stft, 15, {"center": False}, r"\(15,\).*16"),
        (signal.stft, 64, {"window": np.ones(9)}, r"\(9,\).*16"),
        (signal.stft, 64, {"hop_length": 0}, "hop_length is 0"),
        (signal.stft, 64, {"onesided": True}, "one-sided"),
        (signal.stft, 64, {"return_complex": False}, "always complex"),
        (signal.istft, (10, 5), {}, r"\(10, 5\).*9 bins"),
        (signal.istft, (9, 5), {"window": np.hanning(16), "center": False}, "cannot be inverted.*sample 0 "),
        (signal.istft, (9, 5), {"hop_length": 17}, "cannot be inverted"),
    ],
)
def test_what_does_not_fit_is_named(function, shape, options, words):
    with pytest.raises(ValueError, match=words):
        function(random(shape, "c8"), 16, **options)
