"""brimstone::transform, the one operator behind every FFT, DCT and DST, and behind their derivatives.

It applies the function `name` of brimstone.fft, which for a DCT or DST ends in the type, or with `adjoint` that
function's conjugate transpose. `x` may be shorter than the transform takes, and is then padded with zeros. Along
the halved axis of a real transform, `modes` is odd or the whole length.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._native import Kind
from .._spectral import Spectral
from ._arguments import complex_dtype
from ._operator import Like, define, run_plan
from ._transform_operation import TRANSFORM, family_of


def _kernel(
    x: Tensor,
    name: str,
    dim: Sequence[int],
    n: Sequence[int],
    modes: Sequence[int] | None,
    norm: str,
    orthogonal: bool,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    request = name, tuple(dim), tuple(n), modes and tuple(modes), norm, orthogonal, adjoint
    return run_plan(TRANSFORM, request, dtype, x)


def _fake(
    x: Tensor,
    name: str,
    dim: Sequence[int],
    n: Sequence[int],
    modes: Sequence[int] | None,
    norm: str,
    orthogonal: bool,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    shape, family = list(x.shape), family_of(name, orthogonal, adjoint)
    for axis, length in zip(dim, n if modes is None or Spectral(family).reads_modes else modes, strict=True):
        shape[axis] = length
    if family.kind == Kind.R2C:
        shape[dim[-1]] = shape[dim[-1]] // 2 + 1
    return x.new_empty(shape, dtype=dtype)


def _gradient(
    index: int,
    like: Like,
    grad: Tensor,
    x: None,
    name: str,
    dim: Sequence[int],
    n: Sequence[int],
    modes: Sequence[int] | None,
    norm: str,
    orthogonal: bool,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    takes_complex = family_of(name, orthogonal, adjoint).kind in (Kind.C2C, Kind.C2R)
    shape, dtype = like
    dtype = complex_dtype(dtype) if takes_complex else dtype
    result = transform(grad, name, dim, n, modes, norm, orthogonal, not adjoint, dtype)
    for axis in dim:
        if result.shape[axis] != shape[axis]:
            result = result.narrow(axis, 0, shape[axis])
    return result


transform = define(
    "transform(Tensor x, str name, int[] dim, SymInt[] n, SymInt[]? modes, str norm, bool orthogonal, bool adjoint, "
    "ScalarType dtype)",
    _kernel,
    _fake,
    _gradient,
)
