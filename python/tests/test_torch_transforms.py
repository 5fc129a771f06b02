"""The transforms of brimstone.torch have the values, gradients, types and errors of torch.fft."""

import pickle
from functools import partial

import numpy as np
import pytest
import scipy.fft
from helpers import NAMES, R2R_NAMES, run_program
from torch_helpers import (
    assert_differentiable_twice,
    assert_near,
    assert_same_gradients,
    each_device,
    quiet,
    random,
    torch,
    value_and_gradients,
    widened,
)

import brimstone
import brimstone.torch as ours

pytestmark = quiet
NORMS = [None, "ortho", "forward"]

# For a tensor of shape (3, 5, 6): whole, padded and cropped, to odd and even lengths.
ONE_DIM = [{}, {"dim": 1}, {"n": 9}, {"n": 14, "dim": -2}, {"n": 4}, {"n": 3, "dim": 1}, {"n": 1}, {"n": 2, "dim": 0}]
MANY_DIMS = [{}, {"s": (4, 13)}, {"s": (8, 4), "dim": (2, 0)}, {"s": (-1, 1, 7), "dim": (2, 0, 1)}, {"dim": (1,)}]


def calls_of(name):
    options = MANY_DIMS if name[-1] in "2n" else ONE_DIM
    return [{**each, "norm": NORMS[number % 3]} for number, each in enumerate(options)]


def dtypes_of(name):
    return [torch.float64] if name.startswith(("rfft", "ihfft")) else [torch.complex128, torch.float64]


def by_matrices(name, x, n=None, s=None, dim=None, **options):
    """A DCT or DST as products with SciPy's matrices, which PyTorch can differentiate."""
    if not name.endswith("n"):
        s, dim = [n], [-1 if dim is None else dim]
    dims = dim or range(-len(s) if s else -x.ndim, 0)
    for axis, length in zip(dims, s or [None] * len(dims), strict=True):
        matrix = getattr(scipy.fft, name.rstrip("n"))(
            np.eye(x.shape[axis]), n=None if length == -1 else length, **options
        )
        x = (x.movedim(axis, -1) @ torch.from_numpy(matrix).to(x.dtype)).movedim(-1, axis)
    return x


def test_every_function_of_torch_fft_is_there():
    theirs = {name for name, value in vars(torch.fft).items() if "fft" in name and callable(value)}
    assert theirs <= set(ours.__all__)
    assert pickle.loads(pickle.dumps(ours.rfft2)) is ours.rfft2


def test_pytorch_is_imported_only_when_asked_for():
    assert run_program("import sys; print('torch' in sys.modules, brimstone.torch.dct.__name__)") == "False dct\n"


@each_device
@pytest.mark.parametrize("name", NAMES)
def test_values_and_gradients_are_those_of_torch_fft(name, device):
    for options in calls_of(name):
        for dtype in dtypes_of(name):
            functions = (partial(getattr(module, name), **options) for module in (ours, torch.fft))
            assert_same_gradients(*functions, random((3, 5, 6), dtype, device))


@each_device
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_each_norm_has_two_derivatives_in_both_modes(name, device):
    for norm, n, s in zip(NORMS, (9, 4, 14), ((4, 13), (5, 6), (3, 3)), strict=True):
        x = random((3, 5, 6), dtypes_of(name)[0], device)
        assert_differentiable_twice(partial(getattr(ours, name), n=n, norm=norm), x)
        assert_differentiable_twice(partial(getattr(ours, name + "n"), s=s, norm=norm), x)


@each_device
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("name", R2R_NAMES)
def test_cosine_and_sine_transforms_are_scipys_matrices(name, type, device):
    for number, options in enumerate(calls_of(name)):
        if type == 1 and 1 in (options.get("n"), *options.get("s", ())) and "dct" in name:
            continue
        options = {**options, "type": type, "orthogonalize": [None, None, True, None, False][number % 5]}
        x = random((3, 5, 6), torch.complex128 if number == 1 else torch.float64, device)
        function = partial(getattr(ours, name), **options)
        assert_same_gradients(function, partial(by_matrices, name, **options), x)
        if number == 3:
            assert_differentiable_twice(function, x)


@each_device
@pytest.mark.parametrize("name", [name for name in NAMES + R2R_NAMES if name.endswith("n")])
def test_low_modes_are_those_of_brimstone_fft_and_have_two_derivatives(name, device):
    reads = name.startswith(("ifft", "irfft", "hfft", "id"))
    for type, (modes, s) in enumerate([((4, 6), (7, 12)), ((3, 5), (8, 9)), ((6, 2), (6, 7)), ((1, 8), (5, 8))], 1):
        bins = modes[0], modes[1] // 2 + 1 if name in ("irfftn", "hfftn") else modes[1]
        x = random((2, *(bins if reads else (s[0] + 1, s[1] - 1))), dtypes_of(name)[0], device)
        options = {"s": s, "modes": modes, **({} if "fft" in name else {"type": type})}
        assert_near(getattr(ours, name)(x, **options), getattr(brimstone.fft, name)(x, **options))
        assert_differentiable_twice(partial(getattr(ours, name), **options), x)


def test_a_cosine_transform_of_many_dims_has_two_derivatives():
    assert_differentiable_twice(partial(ours.dctn, type=1), random((2, 3, 2, 3, 3, 2, 4), torch.float64))


@each_device
@pytest.mark.parametrize("n", [8, 9])
def test_imaginary_parts_that_are_ignored_have_no_gradient(n, device):
    _, gradient = value_and_gradients(partial(ours.irfft, n=n), random((2, 5), torch.complex128, device))
    assert (gradient.imag == 0).all(0).tolist() == [True, False, False, False, n == 8]


VIEWS = {
    "strided": lambda x: x[::2, :, 1::2],
    "transposed": lambda x: x.permute(2, 0, 1),
    "broadcast": lambda x: x[:, :1].expand(-1, 4, -1),
    "conjugate": lambda x: x.conj(),
    "negated": lambda x: x.conj().imag,
}


@each_device
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", ["fft2", "irfft2"])
def test_views_of_any_kind_go_in_and_come_back(name, view, device):
    def around(module):
        return lambda x: VIEWS[view](getattr(module, name)(VIEWS[view](x)) * (1 + 2j))

    assert_same_gradients(around(ours), around(torch.fft), random((3, 5, 6), torch.complex128, device))


@each_device
@pytest.mark.parametrize(("name", "points"), [("fft", 6), ("rfft", 4), ("irfft", 10), ("dct", 6)])
def test_an_empty_batch_keeps_its_shape(name, points, device):
    value, gradient = value_and_gradients(getattr(ours, name), torch.ones(2, 0, 6, device=device))
    assert (value.shape, gradient.shape) == ((2, 0, points), (2, 0, 6))


@each_device
@pytest.mark.parametrize(
    ("name", "given", "result"),
    [
        ("fft", "complex32", "complex32"),
        ("fft", "float16", "complex32"),
        ("fft", "bfloat16", "complex64"),
        ("rfft", "float16", "complex32"),
        ("rfft", "bfloat16", "complex64"),
        ("irfft", "complex32", "float16"),
        ("dct", "float16", "float16"),
        ("dct", "bfloat16", "bfloat16"),
    ],
)
def test_half_precision_works_at_any_length_and_autocast_widens_it(name, given, result, device):
    given, result, function = getattr(torch, given), getattr(torch, result), partial(getattr(ours, name), norm="ortho")
    x = random((2, 37), torch.complex64 if given.is_complex else torch.float32, device).to(given)
    assert function(x).dtype == result
    assert_same_gradients(function, function, x, limit=8e-3 if given is torch.bfloat16 else 1e-3)
    with torch.autocast(device):
        value, gradient = value_and_gradients(function, x)
    assert (value.dtype, gradient.dtype) == (torch.complex64 if result.is_complex else torch.float32, given)
    assert_near(value, function(widened(x)), 4e-7)


CALLS = """fft(x.int()); rfft(x > 0); irfft(x); fft(x.to('meta')); fftn(x[0, 0]); fftn(x, dim=()); fftn(x, s=4)
fftn(x, dim=0); irfftn(z, s=(-1, -1)); fft(x[:, :0], n=3); fft(x, n=torch.tensor(3)); fft(x, np.int64(5), np.int8(0))
fftn(x, s=x.shape); fft(input=z, axis=0); fftshift(z, 1); rfftfreq(5, 0.5); fft(x[0, 0]); rfftn(x, dim=()); fft(x, n=0)
fft(x, n=-1); fft(x, dim=2); fft(x, n=2.5); fft(x, n=True); fft(x, dim=None); fft([1.0]); fft(x, norm='a')
fft(x, norm=3); fftn(x, s=(1, 2, 3)); fftn(x, s=(2,), dim=(0, 1)); fftn(x, dim=(0, -2)); fftn(x, s=(-1, -2))
fftn(x, s=(None, 2)); fft2(x[0]); fft2(x, dim=None); rfft(z); ihfft2(z); irfft(z[:, :1]); irfft2(z[:, :1])
fft(x[:, :0]); fft(x.to_sparse()); fft(x.to(torch.float8_e5m2)); fft(x, 2**50); fft(x, out=x.clone())
irfft(z, out=z.clone()); fft(x, out=z.cdouble()); fft(x, out=z[:0].clone()); fft(x, out=1)
fft(x.requires_grad_(), out=z)"""


@pytest.mark.parametrize("call", CALLS.replace("\n", "; ").split("; "))
def test_unusual_calls_end_as_they_do_in_pytorch(call):
    def evaluate(module):
        x, z = random((3, 4), torch.float32), random((3, 4), torch.complex64)
        return eval(call, {**vars(module), "x": x, "z": z, "torch": torch, "np": np})

    try:
        expected = evaluate(torch.fft)
    except (RuntimeError, IndexError, TypeError) as error:
        with pytest.raises(type(error)):
            evaluate(ours)
    else:
        torch.testing.assert_close(evaluate(ours), expected)


@each_device
def test_out_may_be_the_input_or_be_resized(device):
    x = random((3, 8), torch.complex128, device)
    expected = torch.fft.fft(x)
    assert ours.fft(x, out=x) is x
    assert_near(x, expected)
    with pytest.warns(UserWarning, match="resized"):
        assert ours.rfft(x.real, out=expected).shape == (3, 5)


@pytest.mark.parametrize(
    "options", [{"type": 5}, {"type": 1, "n": 1}, {"modes": 3}, {"modes": 4, "n": 3}, {"modes": (4, 4)}]
)
def test_a_cosine_transform_that_does_not_exist_is_refused(options):
    with pytest.raises(RuntimeError):
        ours.idct(torch.ones(4), **options)


def test_a_transform_saves_nothing_for_its_backward_pass():
    with torch.autograd.graph.saved_tensors_hooks(lambda _: pytest.fail("a tensor was saved"), lambda x: x):
        assert ours.irfft2(ours.rfft2(torch.ones(4, 4, requires_grad=True))).requires_grad
