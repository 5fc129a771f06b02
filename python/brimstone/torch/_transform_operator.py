"""brimstone::transform, the one operator behind every FFT, DCT and DST, and behind their derivatives.

It applies the function `name` of brimstone.fft, which for a DCT or DST ends in the type, or with `adjoint` that
function's conjugate transpose. `x` may be shorter than the transform takes, and is then padded with zeros. Along
the halved axis of a real transform, `modes` is odd or the whole length.
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from .._native import Kind
from .._spectral import Spectral
from ._arguments import complex_dtype
from ._operator import Like, define, run_plan
from ._transform_operation import TRANSFORM, TransformRequest


def _kernel(
    x: Tensor, name: str, dim: Sequence[int], n: Sequence[int], modes: Sequence[int] | None, *others: Any
) -> Tensor:
    request = name, tuple(dim), tuple(n), modes and tuple(modes), *others[:-1]
    return run_plan(TRANSFORM, request, others[-1], x)


def _fake(x: Tensor, *options: Any) -> Tensor:
    request, shape = TransformRequest(*options[:-1]), list(x.shape)
    lengths = request.n if request.modes is None or Spectral(request.family).reads_modes else request.modes
    for dim, length in zip(request.dim, lengths, strict=True):
        shape[dim] = length
    if request.family.kind == Kind.R2C:
        shape[request.dim[-1]] = shape[request.dim[-1]] // 2 + 1
    return x.new_empty(shape, dtype=options[-1])


def _gradient(index: int, like: Like, grad: Tensor, x: None, *options: Any) -> Tensor:
    request, (shape, dtype) = TransformRequest(*options[:-1]), like
    takes_complex = request.family.kind in (Kind.C2C, Kind.C2R)
    result = transform(grad, *options[:-2], not request.adjoint, complex_dtype(dtype) if takes_complex else dtype)
    for dim in request.dim:
        if result.shape[dim] != shape[dim]:
            result = result.narrow(dim, 0, shape[dim])
    return result


transform = define(
    "transform(Tensor x, str name, int[] dim, SymInt[] n, SymInt[]? modes, str norm, bool orthogonal, bool adjoint, "
    "ScalarType dtype)",
    _kernel,
    _fake,
    _gradient,
)
