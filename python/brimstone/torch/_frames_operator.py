"""brimstone::transform_frames, the operator behind the STFT, its inverse and their derivatives.

It takes a signal of shape (..., 1, samples) to T(`window` * frame) for each of its frames, or given `samples` it takes
(..., frames, bins) to the overlap-add of `window` * T(bins). T is as in brimstone::transform, forward in the first case
and inverse in the second. Each is one plan, which takes the window with the call.
"""

import torch
from torch import Tensor

from .._native import Kind
from .._spectral import Place
from ._arguments import complex_dtype
from ._operator import Like, define, run_plan
from ._overlap_add import OVERLAP_ADD
from ._transform_operation import TRANSFORM, family_of
from ._transform_operator import transform

_BEFORE = Place(False, None)


def _frames_of(signal: Tensor, n: int, hop: int) -> Tensor:
    return signal.squeeze(-2).unfold(-1, n, hop)


def _kernel(
    x: Tensor,
    window: Tensor | None,
    name: str,
    n: int,
    hop: int,
    samples: int | None,
    norm: str,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    windows = () if window is None else (window,)
    request = name, (-1,), (n,), None, norm, False, adjoint, (_BEFORE,) * len(windows)
    if samples is None:
        return run_plan(TRANSFORM, request, dtype, _frames_of(x, n, hop), *windows)
    return run_plan(OVERLAP_ADD, (request, hop, samples), dtype, x, *windows)


def _fake(
    x: Tensor,
    window: Tensor | None,
    name: str,
    n: int,
    hop: int,
    samples: int | None,
    norm: str,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    if samples is not None:
        return x.new_empty([*x.shape[:-2], 1, samples], dtype=dtype)
    bins = n // 2 + 1 if family_of(name, False, adjoint).kind == Kind.R2C else n
    return x.new_empty([*x.shape[:-2], (x.shape[-1] - n) // hop + 1, bins], dtype=dtype)


def _gradient(
    index: int,
    like: Like,
    grad: Tensor,
    x: Tensor,
    window: Tensor | None,
    name: str,
    n: int,
    hop: int,
    samples: int | None,
    norm: str,
    adjoint: bool,
    dtype: torch.dtype,
) -> Tensor:
    adds_up, (shape, dtype) = samples is not None, like
    dtype = complex_dtype(dtype) if name in ("fft", "ifft") else dtype
    if index == 0:
        conjugate, samples = window if window is None else window.conj(), None if adds_up else shape[-1]
        return transform_frames(grad, conjugate, name, n, hop, samples, norm, not adjoint, dtype)
    bins, signal = (x, grad) if adds_up else (grad, x)
    points = transform(bins, name, [-1], [n], None, norm, False, adjoint == adds_up, dtype)
    return _frames_of(signal, n, hop) * points.conj() if adds_up else points * _frames_of(signal, n, hop).conj()


transform_frames = define(
    "transform_frames(Tensor x, Tensor? window, str name, SymInt n, SymInt hop, SymInt? samples, str norm, "
    "bool adjoint, ScalarType dtype)",
    _kernel,
    _fake,
    _gradient,
)
