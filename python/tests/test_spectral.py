"""centered=, modes=, before= and after=, against the same work in separate stages and in long double."""

import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from helpers import assert_close, random

import brimstone
from brimstone import fft, signal

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idst"]
READS_MODES = ["ifft", "irfft", "hfft", "idst"]


def resized_spectrum(spectrum, axis, n, m):
    """From the spectrum of n points to that of m, by way of the signal."""
    if n == m:
        return spectrum
    result = np.zeros((*spectrum.shape[:axis], m, *spectrum.shape[axis + 1 :]), spectrum.dtype)
    low = min(n, m)
    for k in range(-(low // 2), low // 2 + 1):
        share = 0.5 if 2 * abs(k) == low and n < m else 1
        result[(slice(None),) * axis + (k % m,)] += share * spectrum.take(k % n, axis)
    return result


def product(factors, axes, ndim):
    if not isinstance(factors, tuple):
        return 1 if factors is None else factors
    result = np.longdouble(1)
    for axis, vector in zip(axes, factors, strict=True):
        result = result * (1 if vector is None else vector.reshape([-1] + [1] * (ndim - axis - 1)))
    return result


def in_stages(kind, x, s, axes, centered, modes, before, after):
    halves_input, halves_output, r2r = kind in ("irfft", "hfft"), kind in ("rfft", "ihfft"), "fft" not in kind
    y = x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble) * product(before, axes, x.ndim)
    if centered in (True, "input") and len(axes) > halves_input:
        y = np.fft.ifftshift(y, axes[: len(axes) - halves_input])
    for axis, n, m in zip(axes, s, modes, strict=True) if modes and kind in READS_MODES and not r2r else ():
        if axis != axes[-1] or not halves_input:
            y = resized_spectrum(y, axis, m, n)
        elif m % 2 == 0 and m < n:
            y[(slice(None),) * axis + (m // 2,)] /= 2
    if modes and halves_output:  # the Nyquist bin needs the negative frequencies
        y = getattr(scipy.fft, "fftn" if kind == "rfft" else "ifftn")(y, s, axes)
    else:
        y = getattr(scipy.fft, kind + "n")(y, s=s, axes=axes)
    for axis, n, m in zip(axes, s, modes, strict=True) if modes and kind not in READS_MODES else ():
        y = y.take(range(m), axis) if r2r else resized_spectrum(y, axis, n, m)
        y = y.take(range(m // 2 + 1), axis) if halves_output and axis == axes[-1] else y
    if centered in (True, "output") and len(axes) > halves_output:
        y = np.fft.fftshift(y, axes[: len(axes) - halves_output])
    return y * product(after, axes, x.ndim)


def draw_factors(rng, shape, axes, complex_numbers):
    def draw(lengths):
        values = rng.uniform(0.5, 1.5, lengths).astype("f4")
        return values * np.complex64(0.5 + 1j) if complex_numbers and rng.random() < 0.7 else values

    style = rng.integers(4)
    if style == 0:
        return tuple(draw(shape[axis]) if rng.random() < 0.8 else None for axis in axes)
    lengths = [n if rng.random() < 0.7 else 1 for n in shape][rng.integers(len(shape)) :]
    return draw(lengths) if style == 1 else draw(lengths[::-1]).T if style == 2 else None


@pytest.mark.parametrize("kind", KINDS)
def test_random_combinations_equal_separate_stages(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    halves_input, real_input = kind in ("irfft", "hfft"), kind in ("rfft", "ihfft")
    for _ in range(120):
        ndim = int(rng.integers(1, 7))
        axes = [int(axis) for axis in rng.permutation(ndim)[: rng.integers(1, ndim + 1)]]
        shape = [int(n) for n in rng.integers(2, max(5, 60 // ndim**2), ndim)]
        s = [shape[axis] + int(rng.integers(-1, 3)) * (rng.random() < 0.3) for axis in axes]
        modes = tuple(int(rng.integers((n + 1) // 2, n + 1)) for n in s) if rng.random() < 0.5 else None
        for axis, m in zip(axes, modes, strict=True) if modes and kind in READS_MODES else ():
            shape[axis] = m // 2 + 1 if halves_input and axis == axes[-1] else m
        real = real_input or rng.random() < 0.25
        x = random(shape, rng.choice(["f4", "f8"] if real else ["c8", "c16"]))
        centered = [False, True, "input", "output"][rng.integers(4)]
        before = draw_factors(rng, shape, axes, "fft" in kind and not real_input)
        plain = in_stages(kind, x, s, axes, centered, modes, before, None)
        after = draw_factors(rng, plain.shape, axes, "fft" in kind and not halves_input)
        options = {"centered": centered, "modes": modes, "before": before, "after": after}
        ours, exact = getattr(fft, kind + "n")(x, s=s, axes=axes, **options), in_stages(kind, x, s, axes, **options)
        assert ours.shape == exact.shape
        assert ours.real.dtype == x.real.dtype
        # A handful of numbers may cancel, so those are judged more loosely.
        limit = (4e-7 if x.real.dtype == "f4" else 1e-15) * (1 if ours.size > 16 else 10)
        assert np.linalg.norm(ours - exact) <= limit * np.linalg.norm(exact), (shape, s, axes, options)


@pytest.mark.parametrize("shape", [(3, 8, 6), (2, 7, 9)])
def test_the_inverse_of_centred_k_space_is_the_centred_picture(shape):
    x = random(shape, "c8")
    spectrum = fft.fft2(x, centered=True)
    assert_close(spectrum, np.fft.fftshift(scipy.fft.fft2(np.fft.ifftshift(x, (1, 2))), (1, 2)))
    assert_close(fft.ifft2(spectrum, centered=True), x)


@pytest.mark.parametrize("modes", [(8, 6), (7, 9), (1, 2)])
def test_modes_resample_as_scipy_does(modes):
    fine = random((12, 14), "f8")
    coarse = scipy.signal.resample(scipy.signal.resample(fine, modes[0], axis=0), modes[1], axis=1)
    low = fft.rfft2(fine, norm="forward", modes=modes)
    np.testing.assert_allclose(low, scipy.fft.rfft2(coarse, norm="forward"), atol=1e-15)
    again = scipy.signal.resample(scipy.signal.resample(coarse, 12, axis=0), 14, axis=1)
    np.testing.assert_allclose(fft.irfft2(low, (12, 14), norm="forward", modes=modes), again, atol=1e-14)


def test_a_factor_may_add_batch_dimensions():
    picture, coils = random((6, 5), "c8"), random((4, 6, 5), "c8")
    assert_close(fft.fft2(picture, before=coils), scipy.fft.fft2(picture * coils))
    assert_close(fft.fft(picture, axis=0, after=coils), scipy.fft.fft(picture, axis=0) * coils)


def test_new_values_of_a_factor_need_no_new_plan():
    x, k = random((16, 9), "c16"), np.arange(9.0)
    plan = brimstone.Plan("irfft2", x, before=(None, 1j * k))
    for made in plan, pickle.loads(pickle.dumps(plan)):
        for step in 0.1, 0.2:
            assert_close(made(x, before=(None, 1j * step * k)), scipy.fft.irfft2(x * 1j * step * k))
        assert len(made._plans) == 1
    with pytest.raises(TypeError, match=r"made with before\[1\]"):
        plan(x)


@pytest.mark.parametrize("options", [{"centered": True}, {"before": random((5, 7), "c8"), "after": 2}])
def test_out_may_be_x(options):
    x = random((3, 5, 7), "c8")
    expected = fft.fft2(x, **options)
    assert fft.fft2(x, out=x, **options) is x
    assert_close(x, expected)


def test_out_may_be_a_factor():
    x, factor = random((4, 6), "c8"), random((4, 6), "c8").conj()
    expected = scipy.fft.fft(x) * factor
    assert_close(fft.fft(x, after=factor, out=factor), expected)


def test_empty_batches_give_empty_results():
    assert fft.rfft(np.ones((0, 8)), modes=4, after=np.ones(3)).shape == (0, 3)


@pytest.mark.parametrize(
    ("name", "options", "error", "words"),
    [
        ("fft2", {"before": np.ones((6, 4))}, ValueError, r"before has shape \(6, 4\).*\(3, 6, 5\)"),
        ("fft2", {"after": np.ones((2, 6, 5))}, ValueError, r"after has shape \(2, 6, 5\).*\(3, 6, 5\)"),
        ("rfft2", {"after": (None, np.ones(5))}, ValueError, r"after\[1\] has shape \(5,\).*\(3, 6, 3\)"),
        ("fft2", {"before": (np.ones(6),)}, ValueError, "1 vectors, but 2 axes"),
        ("fft2", {"modes": (4, 6)}, ValueError, r"\(4, 6\).*\(6, 5\)"),
        ("fft2", {"modes": 0}, ValueError, r"\(0, 0\).*\(6, 5\)"),
        ("fft2", {"modes": (2, 2, 2)}, ValueError, r"\(2, 2, 2\).*\(3, 6, 5\)"),
        ("irfft2", {"s": (9, 9), "modes": (6, 6)}, ValueError, r"\(3, 6, 5\).*\(3, 6, 4\)"),
        ("fft2", {"centered": "both"}, ValueError, "centered is 'both'"),
        ("rfft2", {"before": 1j}, TypeError, "must be real"),
        ("irfft2", {"after": 1j}, TypeError, "must be real"),
    ],
)
def test_what_does_not_fit_is_refused_with_both_shapes(name, options, error, words):
    with pytest.raises(error, match=words):
        getattr(fft, name)(np.ones((3, 6, 5)), **options)


@pytest.mark.parametrize("dtype", ["f4", "c8", "f8", "c16"])
@pytest.mark.parametrize("domain", ["time", "freq"])
@pytest.mark.parametrize("window", [None, "hann", "uneven"])
def test_resample_equals_scipys(dtype, domain, window):
    for n, num in [(20, 12), (20, 13), (21, 12), (20, 20), (12, 20), (13, 20), (12, 21), (1, 3), (3, 1)]:
        x, weights = random((2, n, 3), dtype), np.linspace(1, 2, n) if window == "uneven" else window
        ours, theirs = (
            f(x, num, axis=1, window=weights, domain=domain) for f in (signal.resample, scipy.signal.resample)
        )
        assert (ours.shape, ours.dtype) == (theirs.shape, scipy.signal.resample(x, num, domain=domain).dtype)
        np.testing.assert_allclose(ours, theirs, atol=20 * np.finfo(dtype).eps, rtol=0)


@pytest.mark.parametrize("n", [None, 1, 2, 7, 12, 31])
def test_hilbert_equals_scipys(n):
    x = random((3, 20, 4), "f4")
    assert_close(signal.hilbert(x, n, 1), scipy.signal.hilbert(x, n, 1))


def test_tensors_take_factors_from_either_library():
    torch = pytest.importorskip("torch")
    x, k = random((4, 6, 5), "c8"), random(6, "c8")
    for device in ["cpu"] + ["cuda"] * torch.cuda.is_available():
        tensor = torch.from_numpy(x).to(device)
        options = {"centered": True, "modes": (4, 3), "after": np.arange(3)}
        ours = fft.fft2(tensor, before=(torch.from_numpy(k).to(device).conj(), None), **options)
        assert_close(ours.cpu().numpy(), fft.fft2(x, before=(k.conj(), None), **options))
        assert_close(
            signal.resample(tensor, 4, axis=1, window="hann").cpu().numpy(), signal.resample(x, 4, None, 1, "hann")
        )
        assert_close(signal.hilbert(tensor.real).cpu().numpy(), signal.hilbert(x.real))
