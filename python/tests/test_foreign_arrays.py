"""PyTorch and CuPy. A test whose library or GPU is missing is skipped."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from helpers import (
    NAMES,
    R2R_NAMES,
    assert_close,
    assert_convolved,
    assert_hermitian,
    assert_rounded,
    input_for,
    random,
)

import brimstone
from brimstone import fft, signal


class Torch:
    def __init__(self, device):
        self.module = pytest.importorskip("torch")
        self.device = device

    def put(self, x):
        return self.module.from_numpy(x.copy()).to(self.device)

    def get(self, x):
        return x.resolve_conj().cpu().numpy()

    def new_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def on_gpu(self, ordinal):
        return self.module.cuda.device(ordinal)


class CuPy:
    def __init__(self, device):
        self.module = pytest.importorskip("cupy")
        self.put = self.module.asarray
        self.get = self.module.asnumpy

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on_gpu(self, ordinal):
        return self.module.cuda.Device(ordinal)


def open_library(name):
    library, device = name.split("-")
    if device == "cuda" and len(brimstone.devices()) == 1:
        pytest.skip("no GPU")
    return {"torch": Torch, "cupy": CuPy}[library](device)


@pytest.fixture(params=["torch-cpu", "torch-cuda", "cupy-cuda"])
def library(request):
    return open_library(request.param)


@pytest.fixture(params=["torch-cuda", "cupy-cuda"])
def gpu(request):
    return open_library(request.param)


@pytest.mark.parametrize("name", NAMES)
def test_results_equal_the_librarys_own(library, name):
    host = input_for(name, (6, 12, 16))
    if name.startswith(("irfft", "hfft")):  # cuFFT is defined only on Hermitian input
        host = getattr(scipy.fft, name[1:] if name[0] == "i" else "i" + name)(host.real)
    x = library.put(host)
    result = getattr(fft, name)(x)
    assert (type(result), result.device) == (type(x), x.device)
    assert_close(library.get(result), getattr(scipy.fft, name)(host))
    if hasattr(library.module.fft, name):
        assert_close(library.get(result), library.get(getattr(library.module.fft, name)(x)))


@pytest.mark.parametrize("name", R2R_NAMES)
@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_dcts_and_dsts_equal_scipys(library, name, type):
    for dtype, arguments in [("f4", (type, None, -1, "ortho")), ("c16", (type, 10, 0)), ("f8", (type,))]:
        host = random((6, 12, 16), dtype)
        x = library.put(host)
        result = getattr(fft, name)(x, *arguments)
        assert (result.__class__, result.device) == (x.__class__, x.device)
        assert_close(library.get(result), getattr(scipy.fft, name)(host, *arguments))


@pytest.mark.parametrize("name", ["fft2", "rfft", "irfft", "dctn"])
def test_float16_is_read_and_written(library, name):
    host = random((6, 20), "f2")
    x, expected = library.put(host), getattr(scipy.fft, name)(host)
    assert_close(library.get(getattr(fft, name)(x)), expected)
    if expected.dtype.kind == "f":
        assert_rounded(library.get(getattr(fft, name)(x, dtype=x.dtype)), expected, "float16")


@pytest.mark.filterwarnings("ignore:ComplexHalf support")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize(
    ("name", "given", "asked"),
    [
        ("fft2", "complex32", "complex32"),
        ("fft2", "float16", "complex32"),
        ("rfft", "bfloat16", "complex32"),
        ("irfft", "complex32", "bfloat16"),
        ("dctn", "bfloat16", "bfloat16"),
        ("idst", "complex32", "complex32"),
    ],
)
def test_pytorchs_narrow_types_are_read_and_written(device, name, given, asked):
    library = open_library(f"torch-{device}")
    torch, function = library.module, getattr(fft, name)

    def widened(x):
        return library.get(x.to(torch.complex64 if x.is_complex() else torch.float32))

    x = library.put(random((6, 30), "c8" if "complex" in given else "f4")).to(getattr(torch, given))
    expected = getattr(scipy.fft, name)(widened(x))
    assert_close(library.get(function(x)), expected)
    result = function(x, dtype=getattr(torch, asked))
    assert result.dtype == getattr(torch, asked)
    assert_rounded(widened(result), expected, asked)
    assert_rounded(widened(function(x, out=x if given == asked else torch.empty_like(result))), expected, asked)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    [(3000, 400, "f4"), (9, 50000, "c16"), ((70, 90), (5, 8), "f8"), ((4, 1), (6, 7), "c8")],
)
def test_convolutions_and_correlations_equal_scipys(library, mode, first, second, dtype):
    x, h = random(first, dtype), np.flip(random(second, dtype))
    for name in ("fftconvolve", "correlate"):
        result = getattr(signal, name)(library.put(x), library.put(h), mode)
        assert_convolved(library.get(result), getattr(scipy.signal, name)(x.astype("D"), h.astype("D"), mode), dtype)


def test_convolutions_take_host_filters_integers_scalars_and_direct_sums(library):
    x, h = (1000 * random(200, "f8")).astype("i8") << 20, np.arange(-7, 20) << 20
    for method in ("fft", "direct"):
        result = signal.correlate(library.put(x), h[::-1], method=method)
        np.testing.assert_array_equal(library.get(result), np.convolve(x, h), strict=True)
    assert library.get(signal.fftconvolve(library.put(np.array(3)), 4)) == 12
    with pytest.raises(TypeError, match="beside"):
        signal.fftconvolve(h, library.put(x))


@pytest.mark.parametrize(("mode", "dtype"), [("causal", "f4"), ("causal", "f2"), ("circular", "c8")])
def test_a_prepared_convolution_has_a_filter_for_each_channel(library, mode, dtype):
    x, h = random((2, 5, 300), dtype), random((5, 300), dtype)[::-1]
    n = 300 if mode == "circular" else 600
    expected = np.fft.ifft(np.fft.fft(x.astype("D"), n) * np.fft.fft(h.astype("D"), n))[..., :300]
    convolution = signal.Convolution(library.put(x), library.put(h), mode, -1)
    assert_convolved(library.get(convolution(library.put(x))), expected, np.result_type(dtype, "f4"))


def test_a_filter_convolves_chunks_where_they_lie(library):
    x, h = random((2, 5000), "f4"), random(65, "f4")
    stream = signal.Filter(h)
    results = [library.get(stream(library.put(chunk))) for chunk in np.split(x, [0, 10, 10, 2500], axis=-1)]
    assert_convolved(np.concatenate(results, -1), scipy.signal.lfilter(h.astype("d"), 1, x), "f4")
    with pytest.raises(TypeError, match="stream began"):
        stream(x)


def test_a_filter_shifts_and_decimates_where_chunks_lie(library):
    x, h = random((2, 5000), "f4"), random(65, "f4")
    stream = signal.Filter(library.put(h), decimation=6, shift=-0.2)
    results = [library.get(stream(library.put(chunk))) for chunk in np.split(x, [0, 10, 10, 11, 2500], axis=-1)]
    expected = scipy.signal.lfilter(h.astype("d"), 1, x * np.exp(-0.4j * np.pi * np.arange(5000)))[:, ::6]
    assert_convolved(np.concatenate(results, -1), expected, "c8")


def test_strided_views_padding_and_out_work(library):
    host = random((10, 40), "f8")
    out = library.put(np.zeros((9, 10), "c16"))
    fft.rfft(library.put(host)[::2, 1::3].T, 16, axis=0, out=out[:, ::2])
    assert_close(library.get(out)[:, ::2], scipy.fft.rfft(host[::2, 1::3].T, 16, axis=0))
    assert not library.get(out)[:, 1::2].any()


@pytest.mark.parametrize(
    ("shape", "axes"), [((3, 1024), (1,)), ((10007,), (0,)), ((20, 18), (0, 1)), ((5, 16, 2, 3), (0, 1, 2, 3))]
)
def test_the_spectrum_of_real_input_is_exactly_hermitian(library, shape, axes):
    host = random(shape, "f4")
    result = library.get(fft.fftn(library.put(host), axes=axes))
    assert_hermitian(result, axes)
    assert_close(result, scipy.fft.fftn(host, axes=axes))


def test_conversion_empty_input_many_axes_and_overlap_work(library):
    for host, s, axes in [
        (np.arange(40).reshape(4, 10), (3, 16), None),
        (np.ones((2, 0), "f4"), (4,), None),
        (np.ones(3, "f4"), None, ()),
        (random((2,) * 18, "c8"), None, None),
        (random((2,) * 17 + (4,), "f8"), None, (-1,)),
    ]:
        assert_close(library.get(fft.fftn(library.put(host), s, axes)), scipy.fft.fftn(host, s, axes))
    host = random(12, "c8")
    whole = library.put(host)
    assert_close(library.get(fft.fft(whole[:8], out=whole[4:])), scipy.fft.fft(host[:8]))


def test_a_pickled_plan_keeps_its_library_and_device(library):
    host = random(12, "c8")
    plan = pickle.loads(pickle.dumps(brimstone.Plan("fft", library.put(host))))
    assert_close(library.get(plan(library.put(host))), scipy.fft.fft(host))


def test_libraries_never_share_a_plan(library):
    host = random((2, 256), "c8")
    unaligned = np.ndarray(host.shape, host.dtype, bytearray(host.nbytes + 1), 1)
    unaligned[...] = host
    for result in (fft.fft(unaligned), library.get(fft.fft(library.put(host))), fft.fft(host)):
        assert_close(result, scipy.fft.fft(host))


def test_a_two_channel_tensor_is_no_stream_of_samples():
    with pytest.raises(ValueError, match=r"\(64, 2\)"):
        list(brimstone.pipeline(open_library("torch-cpu").put(np.ones((64, 2))), 8))


def test_cupy_strides_of_part_of_an_element_are_read_but_not_written():
    library = open_library("cupy-cuda")
    host = random((4, 9), "f4")
    numbers = library.put(host)
    x = library.module.ndarray((4, 4), "c8", numbers.data, (36, 8))
    assert_close(library.get(fft.fft(x)), scipy.fft.fft(host[:, :8].copy().view("c8")))
    for write in (lambda: brimstone.scale(x, 2), lambda: fft.fft(library.put(np.ones((4, 4), "c8")), out=x)):
        with pytest.raises(ValueError, match="strides"):
            write()
    np.testing.assert_array_equal(library.get(numbers), host)


@pytest.mark.parametrize("dtype", ["i2", "f4", "c8"])
def test_work_stays_on_the_arrays_own_gpu(gpu, dtype):
    if len(brimstone.devices()) < 3:
        pytest.skip("one GPU")
    host = (9 * random((4, 1 << 16), "f8")).astype(dtype)
    with gpu.on_gpu(1):
        x = gpu.put(host)
    result = fft.fftshift(fft.fft(x))
    assert result.device == x.device
    assert_close(gpu.get(result), scipy.fft.fftshift(scipy.fft.fft(host)))


def test_work_stays_on_the_arrays_own_mock_gpu():
    subprocess.run([sys.executable, Path(__file__).with_name("two_mock_gpus.py")], check=True)


def test_cupy_views_may_run_backwards():
    library = open_library("cupy-cuda")
    host = random((4, 16), "c8")
    assert_close(library.get(fft.fft(library.put(host)[::-1, ::-1])), scipy.fft.fft(host[::-1, ::-1]))


def test_scale_and_shift_keep_the_array_on_its_device(library):
    host = random((4, 10), "c8")
    x = library.put(host)
    brimstone.scale(x[:, ::2], 2j)
    brimstone.scale(library.put(host[:0]), 2j)
    host[:, ::2] *= 2j
    np.testing.assert_array_equal(library.get(fft.fftshift(x, 1)), scipy.fft.fftshift(host, 1))


def test_arrays_of_two_libraries_do_not_mix(library):
    host = random(8, "c8")
    with pytest.raises(TypeError, match="out must be"):
        fft.fft(library.put(host), out=host)


def test_work_follows_the_current_stream(gpu):
    """On any other stream the transform would overtake the long queue of additions before it."""
    with gpu.new_stream():
        x = gpu.put(np.zeros((4, 1 << 22), "c8"))
        fft.fft(x)
        for _ in range(200):
            x += 1
        first_bins = gpu.get(fft.fft(x)[:, 0])
    np.testing.assert_allclose(first_bins, 200 * (1 << 22), rtol=1e-6)


def test_a_lazily_conjugated_tensor_is_read_as_it_shows():
    library = open_library("torch-cpu")
    host = random(8, "c8")
    assert_close(library.get(fft.fft(library.put(host).conj())), scipy.fft.fft(host.conj()))
    with pytest.raises(ValueError, match="conjugated"):
        brimstone.scale(library.put(host).conj(), 2j)


@pytest.mark.filterwarnings("ignore:A window was not provided", "ignore:The length of signal is shorter")
@pytest.mark.parametrize(
    ("dtype", "window", "options", "forward", "inverse"),
    [
        ("f4", "f4", {"n_fft": 400, "hop_length": 160}, {}, {}),
        ("f4", "f4", {"n_fft": 1024}, {"pad_mode": "constant"}, {"length": 2999}),
        ("f4", "f8", {"n_fft": 64, "win_length": 41, "normalized": True}, {"pad_mode": "circular"}, {}),
        ("f8", "f8", {"n_fft": 63, "hop_length": 5, "onesided": False}, {"pad_mode": "replicate"}, {}),
        ("c8", "f4", {"n_fft": 100, "center": False}, {}, {"return_complex": True, "length": 3100}),
        ("f8", None, {"n_fft": 32, "win_length": 21}, {}, {}),
    ],
)
def test_the_stft_both_ways_equals_pytorchs(library, dtype, window, options, forward, inverse):
    torch = pytest.importorskip("torch")
    x = random((3, 3000), dtype)
    weights = window and np.hamming(options.get("win_length", options["n_fft"])).astype(window)
    ours, theirs = ({**options, "window": window and put(weights)} for put in (library.put, torch.from_numpy))
    spectra = torch.stft(torch.from_numpy(x), **theirs, **forward, return_complex=True).numpy()
    assert_close(library.get(signal.stft(library.put(x), **ours, **forward)), spectra)
    spectra = random(spectra.shape, spectra.dtype)
    expected = torch.istft(torch.from_numpy(spectra), **theirs, **inverse).numpy()
    assert_close(library.get(signal.istft(library.put(spectra), **ours, **inverse)), expected)
