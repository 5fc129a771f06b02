"""DCTs and DSTs, beside SciPy's."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.fft
from helpers import R2R_NAMES, assert_close, peak_bytes_of, random

import brimstone
from brimstone import fft

TYPES = [1, 2, 3, 4]


def assert_as_scipy(name, x, *arguments, **options):
    assert_close(getattr(fft, name)(x, *arguments, **options), getattr(scipy.fft, name)(x, *arguments, **options))


@pytest.mark.parametrize("name", R2R_NAMES)
@pytest.mark.parametrize("type", TYPES)
def test_every_type_norm_and_orthogonalize_equals_scipys(name, type):
    norms = [None, "backward", "ortho", "forward"]
    for dtype, norm, orthogonalize in itertools.product(["f4", "f8"], norms, [None, False, True]):
        assert_as_scipy(name, random((3, 7, 12), dtype), type, norm=norm, orthogonalize=orthogonalize)


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_lengths_crop_and_pad_any_axes_of_any_view(type, dtype):
    x = random((6, 10, 18), dtype)[::-1, :, ::2].transpose(1, 0, 2)
    for n, axis in [(None, 0), (4, 1), (17, 1), (32, -1)]:
        assert_as_scipy("dct", x, type, n, axis, "ortho")
        assert_as_scipy("idst", x, type, n, axis)
    for s, axes in [((5, 16), None), ((12, -1), (2, 0)), (None, 1), (3, None)]:
        assert_as_scipy("idctn", x, type, s, axes)
        assert_as_scipy("dstn", x, type, s, axes, "ortho")


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "c8", "c16", ">f4", ">c16"])
def test_dtypes_are_scipys(dtype):
    assert_as_scipy("dct", abs(9 * random((3, 10), "f8")).astype(dtype))


def test_lists_single_points_empty_batches_and_many_axes_work():
    assert_as_scipy("dct", [1, 2, 3])
    assert_as_scipy("dctn", np.ones((0, 4)), axes=1)
    assert_as_scipy("dst", np.ones((2, 0), "c8"), n=3)
    assert_as_scipy("dctn", random(3, "f4"), axes=())
    assert_as_scipy("dctn", random((2,) * 17, "c16"), norm="ortho")
    for type in TYPES:
        assert_as_scipy("dstn", random((1, 5, 1), "f8"), type, norm="ortho")


def test_orthogonalize_applies_to_both_parts_of_complex_input():
    x = random(9, "c16")
    real, imaginary = (scipy.fft.dct(part, orthogonalize=True) for part in (x.real, x.imag))
    assert_close(fft.dct(x, orthogonalize=True), real + 1j * imaginary)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_out_takes_the_result_in_place_too_and_nothing_is_copied(dtype):
    x = random((256, 512), dtype)[:, ::2]
    expected = scipy.fft.dctn(x)
    for out in (np.empty_like(x, order="F"), x):
        assert peak_bytes_of(lambda out=out: fft.dctn(x, out=out)) < x.nbytes / 4
        assert_close(out, expected)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "words"),
    [
        ("dct", {"type": 0}, ValueError, "type is 0"),
        ("idstn", {"type": 5}, ValueError, "type is 5"),
        ("dct", {"type": 2.0}, TypeError, "type is 2.0"),
        ("dct", {"type": 1, "n": 1}, ValueError, "n is 1 along axis 1"),
        ("idctn", {"type": 1}, ValueError, "n is 1 along axis 0"),
        ("dst", {"n": 0}, ValueError, "data points"),
        ("dst", {"axis": 2}, IndexError, "axes"),
        ("dstn", {"axes": (1, 1)}, ValueError, "unique"),
        ("dct", {"norm": "unit"}, ValueError, "norm"),
    ],
)
def test_an_error_names_the_argument(name, arguments, error, words):
    with pytest.raises(error, match=words):
        getattr(fft, name)(np.ones((1, 4)), **arguments)


def test_a_plan_takes_a_type_and_keeps_it_when_pickled():
    x = random((6, 10), "f8")
    assert_close(brimstone.Plan("dct", x)(x), scipy.fft.dct(x))
    plan = pickle.loads(pickle.dumps(brimstone.Plan("idstn", x, norm="ortho", type=3, orthogonalize=False)))
    assert_close(plan(x), scipy.fft.idstn(x, 3, norm="ortho", orthogonalize=False))
    with pytest.raises(TypeError, match="only for DCTs"):
        brimstone.Plan("fft", x, type=2)


@pytest.mark.parametrize("name", R2R_NAMES)
def test_the_backend_alone_serves_them_and_may_overwrite(name):
    x = random((6, 10), "f4")
    function = getattr(scipy.fft, name)
    expected = function(x, 3, norm="forward", orthogonalize=True)
    with scipy.fft.set_backend(brimstone.scipy_backend, only=True):
        assert_close(function(x=x, type=3, norm="forward", orthogonalize=True), expected)
        result = function(x, 3, norm="forward", overwrite_x=True, orthogonalize=True)
    assert_close(result, expected)
    assert np.shares_memory(result, x)
