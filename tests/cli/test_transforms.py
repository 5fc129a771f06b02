"""The transforms and scale, against NumPy and SciPy."""

import io
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from samples import assert_close, noise, npy, widened

NAMES = [f"{start}fft{end}" for start in ("", "i", "r", "ir") for end in ("", "2", "n")]


def transform(brimstone, words, x):
    np.save("in.npy", x)
    brimstone(f"{words} in.npy out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_each_transform_equals_numpys_in_the_inputs_precision(brimstone, name, dtype, norm):
    x = noise((3, 10, 21), dtype if name[0] == "r" else np.result_type(dtype, "c8"))
    result = transform(brimstone, f"{name} --norm {norm}", x)
    assert result.real.dtype == dtype
    assert np.isrealobj(result) == name.startswith("ir")
    assert_close(result, getattr(np.fft, name)(widened(x), norm=norm))


@pytest.mark.parametrize(
    ("name", "size", "axes"),
    [
        ("fft", [17], [0]),
        ("ifft", [4], [-2]),
        ("rfft", [9], [1]),
        ("irfft", [13], [2]),
        ("irfft", [4], [-1]),
        ("fft2", [4, 12], [3, 1]),
        ("rfft2", [9, 3], [2, 0]),
        ("irfft2", [5, 7], [0, 2]),
        ("fftn", [3], [1]),
        ("rfftn", [2, 8, 6], [3, 0, 2]),
        ("irfftn", [6, 5, 9], [1, 2, 3]),
    ],
)
def test_sizes_crop_and_pad_any_axes(brimstone, device, name, size, axes):
    x = noise((5, 6, 7, 8), "f4" if name[0] == "r" else "c8")
    options = f"--size {','.join(map(str, size))} --axes {','.join(map(str, axes))} --device {device}"
    arguments = (size[0], axes[0]) if name.endswith("t") else (size, axes)
    assert_close(transform(brimstone, f"{name} {options}", x), getattr(np.fft, name)(widened(x), *arguments))


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.parametrize(("norm", "dtype"), [("backward", "f4"), ("ortho", "f8"), ("forward", "c8")])
def test_cosine_and_sine_transforms_equal_scipys(brimstone, device, name, kind, norm, dtype):
    x = noise((3, 21), dtype)
    result = transform(brimstone, f"{name} --type {kind} --norm {norm} --device {device}", x)
    assert result.dtype == dtype
    assert_close(result, getattr(scipy.fft, name)(widened(x), kind, norm=norm))


@pytest.mark.parametrize(
    ("words", "name", "arguments"),
    [
        ("dctn", "dctn", {}),
        ("dst --axes 0 --size 9", "dst", {"axis": 0, "n": 9}),
        ("dct --axes 2,0 --size 4,-1 --norm ortho", "dctn", {"axes": (2, 0), "s": (4, -1), "norm": "ortho"}),
        ("idstn --size 3,8 --type 1", "idstn", {"s": (3, 8), "type": 1}),
    ],
)
@pytest.mark.parametrize("dtype", ["i2", "c16"])
def test_cosine_and_sine_transforms_take_any_axes_and_sizes(brimstone, device, words, name, arguments, dtype):
    x = noise((5, 6, 7), dtype)
    assert_close(
        transform(brimstone, f"{words} --device {device}", x), getattr(scipy.fft, name)(widened(x), **arguments)
    )


def test_sizes_alone_choose_the_last_axes_and_minus_one_keeps_a_length(brimstone):
    x = noise((4, 5, 6), "f8")
    assert_close(transform(brimstone, "fftn --size -1,9", x), np.fft.fftn(x, (5, 9), (1, 2)))


def test_sizes_may_have_an_x_between_and_axis_is_axes(brimstone):
    x = noise((4, 5), "f8")
    assert_close(transform(brimstone, "fft2 --size 6x3", x), np.fft.fft2(x, (6, 3)))
    assert_close(transform(brimstone, "fft --axis 0", x), np.fft.fft(x, axis=0))


def test_cropping_keeps_the_first_points(brimstone):
    assert transform(brimstone, "rfft --size 4", np.arange(8)).tolist() == [6, -2 + 2j, -2]


def test_an_empty_batch_keeps_its_shape(brimstone):
    assert transform(brimstone, "rfft", np.zeros((0, 2, 16))).shape == (0, 2, 9)


@pytest.mark.parametrize("name", ["fft", "irfft"])
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", ">u2", ">i4", "u4", "i8", ">u8", "f2", ">f2", ">f4", ">c8"])
def test_integers_and_small_floats_get_a_precision_that_holds_them(brimstone, name, dtype):
    x = noise((3, 16), dtype)
    result = transform(brimstone, name, x)
    assert result.real.dtype == np.result_type(x, np.float32).type(0).real.dtype
    assert_close(result, getattr(np.fft, name)(widened(x)))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f8", ">f8", ">c16"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_versions_and_orders_read_as_in_numpy(brimstone, version, dtype, order):
    x = np.asarray(noise((3, 4, 5), dtype), order=order)
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, x, version)
    brimstone("scale 1 in.npy out.npy")
    assert np.array_equal(np.load("out.npy"), x)


@pytest.mark.parametrize(
    ("dictionary", "version"),
    [
        ("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }" + " " * 70001, 2),
        ('{"shape":(2L,3L),"fortran_order":False,"descr":"<f8"} ', 1),
    ],
    ids=["long", "reordered"],
)
def test_unusual_npy_headers_are_read(brimstone, dictionary, version):
    x = noise((2, 3), "<f8")
    Path("in.npy").write_bytes(npy(dictionary, x.tobytes(), version))
    brimstone("fft in.npy out.npy")
    assert_close(np.load("out.npy"), np.fft.fft(x))


def test_a_dimension_may_exceed_31_bits(brimstone):
    x = np.lib.format.open_memmap("in.npy", "w+", np.int8, (2, 2**31 + 5))  # sparse
    x[:, :4] = [[1, 2, 3, 4], [5, 0, -7, 8]]
    x.flush()
    brimstone("fft --size 4 in.npy out.npy")
    assert_close(np.load("out.npy"), np.fft.fft(x[:, :4]))
    Path("in.npy").unlink()
    assert transform(brimstone, "fft", np.zeros((2**31 + 5, 0, 4))).shape == (2**31 + 5, 0, 4)


@pytest.mark.parametrize(
    ("alpha", "dtype"),
    [("2", "f4"), ("-0.5", "c16"), ("3+4j", "c8"), ("-1e-3-2j", "f8"), ("-j", "c8"), ("(1+2j)", "f4")],
)
def test_scale_equals_numpys_product(brimstone, device, alpha, dtype):
    x = noise((1100, 1000), dtype)
    factor = complex(alpha) if "j" in alpha else float(alpha)
    result = transform(brimstone, f"scale {alpha} --device {device}", x)
    assert result.dtype == (x * factor).dtype
    assert_close(result, widened(x) * factor)


def test_scale_takes_no_shortcuts(brimstone):
    result = transform(brimstone, "scale 0", np.array([np.nan, np.inf, -1, 2]))
    assert str(result.tolist()) == "[nan, nan, -0.0, 0.0]"
    assert transform(brimstone, "scale 2", np.array(complex(np.inf, 1))) == complex(np.inf, 2)


def saved(x, save=np.save):
    file = io.BytesIO()
    save(file, x)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"1,2,3\n", "neither a .npy file nor a PNG"),
        (saved(np.ones(8), np.savez), ".npz"),
        (saved(np.ones(8))[:40], "truncated"),
        (saved(np.ones(8))[:-1], "needs 64 bytes of data, and it has 63"),
        (saved(np.array(["text"])), "'<U4'"),
        (saved(np.array([None])), "'|O'"),
        (saved(np.zeros(2, "f4,i4")), "named fields"),
        (saved(np.float32(1)), "single number"),
        (saved(np.ones((2, 0))), "0 points along axis 1"),
        (npy("{}", version=4), "version 4"),
        (npy("{'descr': '<f4', 'shape': (1,)}"), "lacks"),
        (npy("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}"), "malformed"),
        (npy(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({2**40}, {2**40})}}"), "overflows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_array_is_refused(brimstone, content, cause):
    Path("in.npy").write_bytes(content)
    Path("out.npy").write_bytes(b"earlier")
    brimstone.refuses("fft in.npy out.npy", cause)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("rfft", "complex"),
        ("fft --axes 2", "no axis 2"),
        ("fft --size 2,2", "one number"),
        ("fft --size 0", "0 points"),
        ("fft2 --axes 0,-2", "axis 0 twice"),
        ("fft2 --size 4", "each of the 2"),
        ("fftn --size 1,2,3", "needs 3 axes"),
        (f"fft2 --size {2**30},{2**30}", "beyond the limit"),
        ("scale 3+4", "ALPHA is '3+4'"),
    ],
)
def test_arguments_that_do_not_fit_the_array_are_refused(brimstone, words, cause):
    np.save("in.npy", np.ones((3, 4), "c8"))
    brimstone.refuses(f"{words} in.npy out.npy", cause)


@pytest.mark.parametrize("name", ["fftn", "ifftn"])
@pytest.mark.parametrize("axes", [(2,), (0,), (1, 2), (2, 0), (2, 0, 1)], ids=str)
def test_a_complex_transform_of_real_input_is_exactly_hermitian(brimstone, name, axes):
    x = noise((6, 17, 211), "f8")
    result = transform(brimstone, f"{name} --axes {','.join(map(str, axes))}", x)
    assert_close(result, getattr(np.fft, name)(x, axes=axes))
    assert np.array_equal(result, np.roll(np.flip(result, axes), 1, axes).conj())
