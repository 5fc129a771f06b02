"""The transforms of torch.fft, and the DCTs and DSTs in their style. They differ in name and in how they take dims."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor

from .._request import Norm
from ._arguments import (
    DtypeError,
    Integers,
    complex_dtype,
    distinct_dims,
    from_the_end,
    integer,
    integers,
    real_dtype,
    result_dtype,
    wide_dtype,
    without_tensor,
)
from ._transform_operator import transform

_REAL_INPUT, _REAL_OUTPUT = ("rfft", "ihfft"), ("irfft", "hfft")


def _along_one(
    x: Tensor,
    name: str,
    n: int | None,
    dim: int,
    norm: Norm,
    orthogonalize: bool | None,
    modes: Integers,
    out: Tensor | None,
) -> Tensor:
    if not isinstance(x, Tensor):
        return without_tensor(_along_one, x, name, n, dim, norm, orthogonalize, modes, out)
    dim = from_the_end(integer(dim, "dim"), x.ndim)
    return _apply(x, name, [n if n is None else integer(n, "n")], [dim], norm, orthogonalize, modes, out)


def _along_many(
    x: Tensor,
    name: str,
    s: Integers,
    dim: Integers,
    norm: Norm,
    orthogonalize: bool | None,
    modes: Integers,
    out: Tensor | None,
) -> Tensor:
    if not isinstance(x, Tensor):
        return without_tensor(_along_many, x, name, s, dim, norm, orthogonalize, modes, out)
    lengths = None if s is None else [None if n == -1 else n for n in integers(s, "s")]
    counted = modes if lengths is None and isinstance(modes, list | tuple) else lengths
    if dim is not None:
        dims = distinct_dims(dim, x.ndim, "dim")
    elif counted is None or len(counted) <= x.ndim:
        dims = list(range(-x.ndim if counted is None else -len(counted), 0))
    else:
        raise RuntimeError(f"{len(counted)} lengths are given, but the input has only {x.ndim} dimensions")
    if lengths is not None and len(lengths) != len(dims):
        raise RuntimeError("When given, dim and s must have the same length")
    if not dims and (name in _REAL_INPUT or name in _REAL_OUTPUT):
        raise RuntimeError(f"{name}n must transform at least one axis")
    return _apply(x, name, lengths or [None] * len(dims), dims, norm, orthogonalize, modes, out)


def _apply(
    x: Tensor,
    name: str,
    given: Sequence[int | None],
    dims: list[int],
    norm: Norm,
    orthogonalize: bool | None,
    modes: Integers,
    out: Tensor | None,
) -> Tensor:
    if norm is None:
        norm = "backward"
    elif norm not in ("backward", "ortho", "forward"):
        error = RuntimeError if isinstance(norm, str) else TypeError
        raise error(f'Invalid normalization mode {norm!r}: it must be "backward", "ortho" or "forward"')
    dtype, is_fourier, halves_input = result_dtype(x), name.endswith("fft"), name in _REAL_OUTPUT
    if dtype.is_complex and name in _REAL_INPUT:
        raise DtypeError(f"{name} expects a real input tensor, but got {x.dtype}")
    if is_fourier:
        dtype = real_dtype(dtype) if halves_input else complex_dtype(dtype)
    if modes is not None:
        modes, given = _low_modes(x, name, given, dims, modes)
    shape, lengths = x.shape, []
    for index, dim in enumerate(dims):
        n, is_halved = given[index], halves_input and dim == dims[-1]
        if n is None:
            n = 2 * (shape[dim] - 1) if is_halved else shape[dim]
        elif n > 0 and shape[dim] > (n // 2 + 1 if is_halved else n):
            x = x.narrow(dim, 0, n // 2 + 1 if is_halved else n)
        if n < 1 or (n == 1 and name.endswith("dct1")):
            raise RuntimeError(f"Invalid number of data points ({n}) specified")
        if modes is not None and not 1 <= modes[index] <= n:
            raise RuntimeError(f"modes is {modes[index]} along dim {dim}, which does not fit in {n} points")
        lengths.append(n)
    orthogonal = not is_fourier and (norm == "ortho" if orthogonalize is None else bool(orthogonalize))
    if not dims:
        result = x.to(dtype, copy=True)
    elif modes and (halves_input or name in _REAL_INPUT) and modes[-1] % 2 == 0 and modes[-1] < lengths[-1]:
        result = _with_even_real_modes(x, name, dims, lengths, modes, norm, dtype)
    else:
        result = transform(x, name, dims, lengths, modes, norm, orthogonal, False, dtype)
    return result if out is None else _into(out, result)


def _with_even_real_modes(
    x: Tensor, name: str, dims: list[int], lengths: list[int], modes: list[int], norm: Norm, dtype: torch.dtype
) -> Tensor:
    """The last bin stands for two frequencies. The operator takes the next odd count, which has as many bins."""
    *leading, halved = dims
    odd, bins = [*modes[:-1], modes[-1] + 1], [modes[-1] // 2, 1]
    if name in _REAL_OUTPUT:
        rest, last = x.to(wide_dtype(x.dtype)).split(bins, halved)
        return transform(torch.cat([rest, last / 2], halved), name, dims, lengths, odd, norm, False, False, dtype)
    rest, last = transform(x, name, dims, lengths, odd, norm, False, False, wide_dtype(dtype)).split(bins, halved)
    mirrored = last.flip(leading).roll([1] * len(leading), leading) if leading else last
    return torch.cat([rest, last + mirrored.conj_physical()], halved).to(dtype)


def _low_modes(
    x: Tensor, name: str, given: Sequence[int | None], dims: list[int], modes: Integers
) -> tuple[list[int], Sequence[int | None]]:
    """Return a count for each dim, and the lengths, whose default is that count where the input is the spectrum."""
    counts = integers(modes, "modes") * (1 if isinstance(modes, list | tuple) else len(dims))
    if len(counts) != len(dims):
        raise RuntimeError(f"modes is {modes}, but {len(dims)} dims are transformed")
    if name != "hfft" and (name == "ihfft" or not name.startswith("i")):
        return counts, given
    needed = [*counts[:-1], counts[-1] // 2 + 1] if name in _REAL_OUTPUT else counts
    if [x.shape[dim] for dim in dims] != needed:
        raise RuntimeError(f"the input has shape {list(x.shape)}, but with modes={modes} its dims must have {needed}")
    return counts, [count if n is None else n for n, count in zip(given, counts, strict=True)]


def _into(out: Tensor, result: Tensor) -> Tensor:
    if not isinstance(out, Tensor):
        raise TypeError(f"out must be a Tensor, not {type(out).__name__}")
    if result.requires_grad or (out.requires_grad and torch.is_grad_enabled()):
        raise RuntimeError("functions with out= do not support automatic differentiation, but an argument requires it")
    if not (out.is_complex() if result.is_complex() else out.is_floating_point()) or out.device != result.device:
        raise DtypeError(f"out is {out.dtype} on {out.device}, but the result is {result.dtype} on {result.device}")
    if out.shape != result.shape:
        if out.numel():
            warnings.warn(f"out had shape {list(out.shape)}, and was resized to {list(result.shape)}", stacklevel=5)
        out.resize_(result.shape)
    return out.copy_(result)


# fmt: off
class OneDim(Protocol):
    def __call__(
        self, input: Tensor, n: int | None = None, dim: int = -1, norm: Norm = None, *, out: Tensor | None = None,
        axis: int | None = None, modes: Integers = None,
    ) -> Tensor: ...


class ManyDims(Protocol):
    def __call__(
        self, input: Tensor, s: Integers = None, dim: Integers = ..., norm: Norm = None, *, out: Tensor | None = None,
        axis: Integers = None, modes: Integers = None,
    ) -> Tensor: ...


class OneDimR2r(Protocol):
    def __call__(
        self, input: Tensor, type: int = 2, n: int | None = None, dim: int = -1, norm: Norm = None, *,
        orthogonalize: bool | None = None, out: Tensor | None = None, axis: int | None = None, modes: Integers = None,
    ) -> Tensor: ...


class ManyDimsR2r(Protocol):
    def __call__(
        self, input: Tensor, type: int = 2, s: Integers = None, dim: Integers = None, norm: Norm = None, *,
        orthogonalize: bool | None = None, out: Tensor | None = None, axes: Integers = None, modes: Integers = None,
    ) -> Tensor: ...
# fmt: on


_Function = TypeVar("_Function", bound=Callable[..., Any])


def _publish(function: _Function, name: str) -> _Function:
    """Name it as help() and pickle will look for it."""
    model = f"torch.fft.{name} does" if "fft" in name else f"scipy.fft.{name} does, with the arguments of torch.fft"
    function.__name__ = function.__qualname__ = name
    function.__module__ = "brimstone.torch"
    function.__doc__ = f"Compute what {model}, as a differentiable operator. `modes` is as in brimstone.fft."
    return function


def _typed(name: str, type: int) -> str:
    if integer(type, "type") not in (1, 2, 3, 4):
        raise RuntimeError(f"type is {type}, but must be 1, 2, 3 or 4")
    return name + ("1", "2", "3", "4")[type - 1]


# PyTorch's own functions also take NumPy's word `axis` for `dim`.
def one_dim(name: str) -> OneDim:
    def function(
        input: Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: Norm = None,
        *,
        out: Tensor | None = None,
        axis: int | None = None,
        modes: Integers = None,
    ) -> Tensor:
        return _along_one(input, name, n, dim if axis is None else axis, norm, None, modes, out)

    return _publish(function, name)


def many_dims(name: str) -> ManyDims:
    family, default = name[:-1], (-2, -1) if name.endswith("2") else None

    def function(
        input: Tensor,
        s: Integers = None,
        dim: Integers = default,
        norm: Norm = None,
        *,
        out: Tensor | None = None,
        axis: Integers = None,
        modes: Integers = None,
    ) -> Tensor:
        if dim is None and default is not None:
            raise TypeError("dim must be a tuple of ints, not None")
        return _along_many(input, family, s, dim if axis is None else axis, norm, None, modes, out)

    return _publish(function, name)


def one_dim_r2r(name: str) -> OneDimR2r:
    def function(
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: Norm = None,
        *,
        orthogonalize: bool | None = None,
        out: Tensor | None = None,
        axis: int | None = None,
        modes: Integers = None,
    ) -> Tensor:
        return _along_one(input, _typed(name, type), n, dim if axis is None else axis, norm, orthogonalize, modes, out)

    return _publish(function, name)


def many_dims_r2r(name: str) -> ManyDimsR2r:
    def function(
        input: Tensor,
        type: int = 2,
        s: Integers = None,
        dim: Integers = None,
        norm: Norm = None,
        *,
        orthogonalize: bool | None = None,
        out: Tensor | None = None,
        axes: Integers = None,
        modes: Integers = None,
    ) -> Tensor:
        return _along_many(
            input, _typed(name[:-1], type), s, dim if axes is None else axes, norm, orthogonalize, modes, out
        )

    return _publish(function, name)
