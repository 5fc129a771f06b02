"""brimstone::transform_frames, the operator behind the STFT, its inverse and their derivatives.

It takes a signal of shape (..., 1, samples) to T(`window` * frame) for each of its frames, or given `samples` it takes
(..., frames, bins) to the overlap-add of `window` * T(bins). T is as in brimstone::transform, forward in the first case
and inverse in the second. Each is one plan, which takes the window with the call.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._native import Kind
from .._request import Norm
from .._spectral import Place
from ._arguments import complex_dtype
from ._operator import Like, define, run_plan
from ._overlap_add import OVERLAP_ADD
from ._transform_operation import TRANSFORM, TransformRequest
from ._transform_operator import transform

_BEFORE = Place(False, None)


class _Options(NamedTuple):
    name: str
    n: int
    hop: int
    samples: int | None
    norm: Norm
    adjoint: bool
    dtype: torch.dtype

    def request(self, places: tuple[Place, ...] = ()) -> TransformRequest:
        return TransformRequest(self.name, (-1,), (self.n,), None, self.norm, False, self.adjoint, places)

    def frames_of(self, signal: Tensor) -> Tensor:
        return signal.squeeze(-2).unfold(-1, self.n, self.hop)


def _kernel(x: Tensor, window: Tensor | None, *given: Any) -> Tensor:
    options, windows = _Options(*given), () if window is None else (window,)
    if options.samples is None:
        request = options.request((_BEFORE,) * len(windows))
        return run_plan(TRANSFORM, request, options.dtype, options.frames_of(x), *windows)
    return run_plan(OVERLAP_ADD, (options.request(), options.hop, options.samples), options.dtype, x, *windows)


def _fake(x: Tensor, window: Tensor | None, *given: Any) -> Tensor:
    _, n, hop, samples, _, _, dtype = options = _Options(*given)
    bins = n // 2 + 1 if options.request().family.kind == Kind.R2C else n
    last = [(x.shape[-1] - n) // hop + 1, bins] if samples is None else [1, samples]
    return x.new_empty([*x.shape[:-2], *last], dtype=dtype)


def _gradient(index: int, like: Like, grad: Tensor, x: Tensor, window: Tensor | None, *given: Any) -> Tensor:
    name, n, hop, samples, norm, adjoint, _ = options = _Options(*given)
    adds_up, (shape, dtype) = samples is not None, like
    dtype = complex_dtype(dtype) if name in ("fft", "ifft") else dtype
    if index == 0:
        conjugate, samples = window if window is None else window.conj(), None if adds_up else shape[-1]
        return transform_frames(grad, conjugate, name, n, hop, samples, norm, not adjoint, dtype)
    if adds_up:
        return options.frames_of(grad) * transform(x, name, [-1], [n], None, norm, False, adjoint, dtype).conj()
    return transform(grad, name, [-1], [n], None, norm, False, not adjoint, dtype) * options.frames_of(x).conj()


transform_frames = define(
    "transform_frames(Tensor x, Tensor? window, str name, SymInt n, SymInt hop, SymInt? samples, str norm, "
    "bool adjoint, ScalarType dtype)",
    _kernel,
    _fake,
    _gradient,
)
