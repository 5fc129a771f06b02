"""Convolution and the STFT in brimstone.torch, with the gradients of both of their tensors."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
from torch_helpers import (
    assert_differentiable_twice,
    assert_near,
    assert_same_gradients,
    each_device,
    quiet,
    random,
    sweep,
    torch,
    value_and_gradients,
)

import brimstone.torch as ours
from brimstone import signal

pytestmark = quiet
MODES = ["full", "same", "valid", "causal", "circular"]
REAL, COMPLEX = torch.float64, torch.complex128


def by_torch_fft(x, h, mode, axes):
    n, m = ([each.shape[axis] for axis in axes] for each in (x, h))
    period = n if mode == "circular" else [a + b - 1 for a, b in zip(n, m, strict=True)]
    y = torch.fft.ifftn(torch.fft.fftn(x, period, axes) * torch.fft.fftn(h, period, axes), dim=axes)
    for axis, a, b in zip(axes, n, m, strict=True):
        ranges = {"full": (0, a + b - 1), "same": ((b - 1) // 2, a), "valid": (min(a, b) - 1, abs(a - b) + 1)}
        y = y.narrow(axis, *ranges.get(mode, (0, a)))
    return y if x.is_complex() or h.is_complex() else y.real


def assert_convolution(x, h, mode, axes, twice=False):
    function = partial(ours.fftconvolve, mode=mode, axes=axes)
    assert_same_gradients(function, partial(by_torch_fft, mode=mode, axes=axes), x, h)
    assert_near(function(x, h), signal.fftconvolve(x, h, mode, axes))
    if twice:
        assert_differentiable_twice(function, x, h)


@each_device
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("first", "second", "axes", "dtypes"),
    [
        ((3, 2, 12), (1, 2, 12), [2], (REAL, REAL)),
        ((3, 2, 9, 7), (1, 2, 4, 3), [2, 3], (COMPLEX, COMPLEX)),
        ((11, 2), (4, 2), [0], (REAL, COMPLEX)),
    ],
)
def test_both_tensors_of_a_convolution_have_two_derivatives(first, second, axes, dtypes, mode, device):
    assert_convolution(random(first, dtypes[0], device), random(second, dtypes[1], device, 1), mode, axes, twice=True)


@each_device
@pytest.mark.parametrize("seed", range(sweep(60, 1500)))
def test_convolutions_of_any_shapes_have_the_gradients_of_torch_fft(seed, device):
    rng = np.random.default_rng(seed)
    mode, rank = MODES[seed % len(MODES)], int(rng.integers(1, 5))
    axes = [int(axis) for axis in rng.permutation(rank)[: rng.integers(1, 3)]]
    shapes = np.tile(rng.integers(2, 4, rank), (2, 1))
    shapes[rng.random((2, rank)) < 0.3] = 1
    shapes[:, axes] = np.exp(rng.uniform(0, 4.5, (2, len(axes))))
    if mode == "same":  # which crops even the other axes to the first tensor's length
        shapes[0] = [shapes[0, axis] if axis in axes else max(shapes[:, axis]) for axis in range(rank)]
    if mode in ("valid", "circular"):
        shapes[:, axes] = np.sort(shapes[:, axes], 0)[:: 1 if mode == "valid" and seed % 2 else -1]
    x, h = (random(shape.tolist(), [REAL, COMPLEX][rng.integers(2)], device, int(rng.integers(99))) for shape in shapes)
    assert_convolution(x, h.conj(), mode, axes, twice=seed % 7 == 0)


@each_device
@pytest.mark.parametrize(("n", "taps"), [(3000, 3000), (70000, 70000), (100000, 65)])
def test_long_causal_convolutions_in_float_have_accurate_gradients(n, taps, device):
    x, h = random((3, 2, n), torch.float32, device), random((2, taps), torch.float32, device, 1)
    reference = partial(by_torch_fft, mode="causal", axes=[-1])
    assert_same_gradients(partial(ours.fftconvolve, mode="causal", axes=-1), reference, x, h, limit=1e-6)


def test_the_gradient_of_a_filter_has_the_same_bits_on_any_number_of_threads():
    x, h, results, before = random((300, 3, 250), REAL), random((3, 250), REAL), [], torch.get_num_threads()
    try:
        for threads in (1, 2, 5):
            torch.set_num_threads(threads)
            results.append(value_and_gradients(partial(ours.fftconvolve, mode="causal", axes=-1), x, h)[2])
    finally:
        torch.set_num_threads(before)
    assert all(torch.equal(result, results[0]) for result in results)


@each_device
@pytest.mark.parametrize("mode", MODES)
def test_an_empty_batch_gives_a_filter_a_gradient_of_zero(mode, device):
    x, h = torch.ones(0, 2, 8, device=device), torch.ones(1, 2, 3, device=device)
    value, *gradients = value_and_gradients(partial(ours.fftconvolve, mode=mode, axes=-1), x, h)
    assert value.shape == (0, 2, {"full": 10, "valid": 6}.get(mode, 8))
    assert gradients[0].shape == x.shape
    assert torch.equal(gradients[1], 0 * h)


@each_device
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.complex32], ids=str)
def test_a_convolution_keeps_half_precision_unless_autocast_is_on(dtype, device):
    wide = torch.complex64 if dtype.is_complex else torch.float32
    x, h = random((4, 2, 37), wide, device).to(dtype), random((1, 2, 37), wide, device, 1)
    function = partial(ours.fftconvolve, mode="causal", axes=-1)
    assert (function(x, h.to(dtype)).dtype, function(x, h).dtype) == (dtype, wide)
    for taps in (h, h.to(dtype)):
        assert_same_gradients(function, function, x, taps, limit=8e-3 if dtype is torch.bfloat16 else 1e-3)
    with torch.autocast(device):
        assert [each.dtype for each in value_and_gradients(function, x, h.to(dtype))] == [wide, dtype, dtype]


@each_device
@pytest.mark.parametrize(
    "function",
    [
        lambda x: ours.stft(x, 10),
        lambda x: ours.irfft2(x, s=(6, 16), modes=(3, 12)),
        lambda x: ours.fftconvolve(x, x[:1, :1]),
    ],
    ids=["padding", "even modes", "one tap"],
)
def test_complex32_works_where_pytorchs_own_operations_lack_it(function, device):
    x = random((3, 7), torch.complex64, device).to(torch.complex32)
    assert function(x).dtype in (torch.float16, torch.complex32)
    assert_same_gradients(function, function, x, limit=2e-3)


@pytest.mark.parametrize(
    ("second", "options", "error"),
    [
        (torch.ones(3), {}, RuntimeError),
        (torch.ones(3, 3), {"axes": 1}, RuntimeError),
        (torch.ones(2, 3), {"mode": "wrap"}, RuntimeError),
        (torch.ones(2, 9), {"mode": "circular"}, RuntimeError),
        (torch.ones(2, 3, device="meta"), {}, RuntimeError),
        (torch.ones(2, 3), {"axes": 2}, IndexError),
        ([[1.0]], {}, TypeError),
    ],
)
def test_a_convolution_raises_pytorchs_types_of_error(second, options, error):
    with pytest.raises(error):
        ours.fftconvolve(torch.ones(2, 8), second, **options)


def window_for(options, dtype, device):
    return 1.5 + torch.sin(random(options.get("win_length", options["n_fft"]), REAL, device, 3)).to(dtype)


def with_window(function, **options):
    return lambda x, window: function(x, window=window, **options)


@each_device
@pytest.mark.parametrize(
    ("options", "dtypes"),
    [
        ({"n_fft": 16}, (REAL, REAL)),
        ({"n_fft": 15, "hop_length": 4, "win_length": 10, "normalized": True, "pad_mode": "constant"}, (REAL, REAL)),
        ({"n_fft": 12, "hop_length": 12, "center": False, "onesided": False}, (REAL, REAL)),
        ({"n_fft": 12, "win_length": 7, "center": False, "align_to_window": True}, (REAL, REAL)),
        ({"n_fft": 9, "pad_mode": "circular"}, (COMPLEX, REAL)),
        ({"n_fft": 8, "hop_length": 11, "pad_mode": "replicate"}, (REAL, COMPLEX)),
    ],
)
def test_the_stft_has_the_gradients_of_pytorchs(options, dtypes, device):
    operands = random((2, 50), dtypes[0], device), window_for(options, dtypes[1], device)
    function, reference = (with_window(module.stft, return_complex=True, **options) for module in (ours, torch))
    assert_same_gradients(function, reference, *operands)
    assert_differentiable_twice(function, *operands)


@each_device
@pytest.mark.filterwarnings("ignore:The length of signal is shorter")
@pytest.mark.parametrize(
    ("options", "bins", "dtype"),
    [
        ({"n_fft": 16}, 9, REAL),
        ({"n_fft": 15, "hop_length": 4, "win_length": 10, "normalized": True, "length": 17}, 8, REAL),
        ({"n_fft": 12, "hop_length": 12, "center": False}, 12, REAL),
        ({"n_fft": 8, "length": 30}, 5, REAL),
        ({"n_fft": 9, "return_complex": True}, 9, REAL),
        ({"n_fft": 8, "return_complex": True}, 8, COMPLEX),
    ],
)
def test_the_inverse_stft_has_the_gradients_of_pytorchs(options, bins, dtype, device):
    window = window_for(options, dtype, device)
    operands = random((2, bins, 7), COMPLEX, device), window * (1 + 0.5j) if dtype.is_complex else window
    function, reference = (with_window(module.istft, **options) for module in (ours, torch))
    assert_same_gradients(function, reference, *operands)
    assert_differentiable_twice(function, *operands)


@each_device
@pytest.mark.parametrize(
    ("items", "dtype"), list(itertools.product([(), (2, 3), (2, 0)], [torch.float32, torch.float16])), ids=str
)
def test_the_stft_is_undone_for_any_batch_and_precision(items, dtype, device):
    x, window = random((*items, 90), dtype, device), torch.hann_window(20, dtype=dtype, device=device)
    for each in (window, None):
        value, gradient = value_and_gradients(lambda x, w=each: ours.istft(ours.stft(x, 20, window=w), 20, window=w), x)
        assert value.dtype == gradient.dtype == dtype
        assert_near(value, x, 1e-6 if dtype is torch.float32 else 1e-3)
    assert ours.stft(x, 20, return_complex=False).shape == (*items, 11, 19, 2)
    assert gradient.numel() == 90 * math.prod(items)


@pytest.mark.filterwarnings("ignore:A window was not provided")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("stft", {"n_fft": 80}),
        ("stft", {"n_fft": 50, "center": False}),
        ("stft", {"n_fft": 8, "hop_length": 0}),
        ("stft", {"n_fft": 8, "win_length": 9}),
        ("stft", {"n_fft": 8, "window": torch.ones(7)}),
        ("stft", {"n_fft": 8, "window": torch.ones(8) + 0j, "onesided": True}),
        ("stft", {"n_fft": 8, "pad_mode": "mirror"}),
        ("stft", {"n_fft": 8.0}),
        ("istft", {"n_fft": 12}),
        ("istft", {"n_fft": 8, "hop_length": 9}),
        ("istft", {"n_fft": 8, "return_complex": True}),
        ("istft", {"n_fft": 8, "window": torch.hann_window(8), "center": False}),
    ],
)
def test_the_stft_raises_pytorchs_types_of_error(name, options):
    x = torch.ones(40) if name == "stft" else torch.ones(5, 6) + 0j
    options = {"return_complex": name == "stft", **options}
    with pytest.raises((RuntimeError, TypeError)) as theirs:
        getattr(torch, name)(x, **options)
    with pytest.raises(theirs.type):
        getattr(ours, name)(x, **options)
