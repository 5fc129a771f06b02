"""PyTorch and CuPy. A test whose library or GPU is missing is skipped."""

import numpy as np
import pytest
import scipy.fft
from helpers import NAMES, assert_close, input_for, random

import brimstone
from brimstone import fft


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


class CuPy:
    def __init__(self, device):
        self.module = pytest.importorskip("cupy")
        self.put = self.module.asarray
        self.get = self.module.asnumpy

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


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


def test_strided_views_padding_and_out_work(library):
    host = random((10, 40), "f8")
    out = library.put(np.zeros((9, 10), "c16"))
    fft.rfft(library.put(host)[::2, 1::3].T, 16, axis=0, out=out[:, ::2])
    assert_close(library.get(out)[:, ::2], scipy.fft.rfft(host[::2, 1::3].T, 16, axis=0))
    assert not library.get(out)[:, 1::2].any()


def test_cupy_views_may_run_backwards():
    library = open_library("cupy-cuda")
    host = random((4, 16), "c8")
    assert_close(library.get(fft.fft(library.put(host)[::-1, ::-1])), scipy.fft.fft(host[::-1, ::-1]))


def test_scale_and_shift_keep_the_array_on_its_device(library):
    host = random((4, 10), "c8")
    x = library.put(host)
    brimstone.scale(x[:, ::2], 2j)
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


def test_a_plan_replays_from_a_cuda_graph():
    library = open_library("torch-cuda")
    host = random((2, 1 << 18), "c8")
    x = library.put(np.zeros_like(host))
    plan = brimstone.Plan("fft", x)
    graph = library.module.cuda.CUDAGraph()
    with library.module.cuda.graph(graph):
        result = plan(x)
    x.copy_(library.put(host))
    graph.replay()
    assert_close(library.get(result), scipy.fft.fft(host))


def test_a_tensor_that_needs_gradients_is_refused():
    torch = pytest.importorskip("torch")
    x = torch.ones(8, requires_grad=True)
    with pytest.raises(RuntimeError, match="gradients"):
        fft.rfft(x)
    with torch.no_grad():
        assert fft.rfft(x)[0] == 8


def test_a_lazily_conjugated_tensor_is_read_as_it_shows():
    library = open_library("torch-cpu")
    host = random(8, "c8")
    assert_close(library.get(fft.fft(library.put(host).conj())), scipy.fft.fft(host.conj()))
    with pytest.raises(ValueError, match="conjugated"):
        brimstone.scale(library.put(host).conj(), 2j)
