"""brimstone::convolve, which with its correlating form is also each of its own derivatives.

Along each of `dim`, result[k] is the sum over j of h[j] * x[k + offset - j], or with `correlate` of
conj(h[j]) * x[k + offset + j]. Beyond its ends x is 0. If `circular`, the offsets are 0, and indices wrap at the
greatest of the three lengths. Along the other dimensions x and h broadcast, and are summed over where `shape`, the
result's, has a 1. The result also has any leading dimensions that `shape` lacks.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._arrays import Array
from .._convolution_request import Geometry, Shape
from .._convolver import in_one_step
from .._dtypes import common_dtype, promoted
from .._native import Mode
from .._nodes import ZEROS, Context, Node
from .._view import View
from ._arguments import complex_dtype
from ._operator import Like, define, run_plan


class _Request(NamedTuple):
    dims: tuple[int, ...]
    offsets: tuple[int, ...]
    shape: Shape
    circular: bool
    correlates: bool
    dtype: torch.dtype


class _ConvolveRange:
    """The operator as an operation."""

    def result(self, request: _Request, operands: list[View]) -> tuple[Shape, str]:
        x, h = operands
        shape = _result_shape(x.shape, request.shape)
        for axis, lengths in enumerate(zip(x.shape, h.shape, shape, strict=True), -len(shape)):
            counts = [count for count in lengths if count != 1]
            if axis not in request.dims and (len(counts) == 1 or len(set(counts)) > 1):
                raise ValueError(f"tensors of shapes {x.shape} and {h.shape} give no result of shape {shape}")
        return shape, common_dtype(promoted(x.dtype), promoted(h.dtype))

    def plan(self, request: _Request, operands: list[View], out: View, _: bool, context: Context) -> Node:
        x, h = operands
        if 0 in (*x.shape, *h.shape, *out.shape):
            return ZEROS
        axes = [dim + len(x.shape) for dim in request.dims]
        if request.circular:
            must_swap = any(h.shape[axis] > x.shape[axis] for axis in axes)
            return in_one_step(
                context, Geometry(Mode.CIRCULAR, request.correlates, axes, out.shape, must_swap), x, h, out
            )
        # A result may reach beyond the ends of the full convolution, where it is 0.
        start, kept = [], [slice(0, n) for n in out.shape]
        for axis, offset in zip(axes, request.offsets, strict=True):
            first = offset + (h.shape[axis] - 1 if request.correlates else 0)
            kept[axis] = slice(max(-first, 0), min(x.shape[axis] + h.shape[axis] - 1 - first, out.shape[axis]))
            start.append(max(first, 0))
        part = out._replace(shape=tuple(along.stop - along.start for along in kept))
        node = in_one_step(context, Geometry(Mode.FULL, request.correlates, axes, part.shape, start=start), x, h, part)

        def run(result: Array, *operands: Array) -> None:
            ZEROS.run(result)
            node.run(result[tuple(kept)], *operands)

        return node if part == out else Node(run, node.leaves)


def _result_shape(x: Sequence[int], shape: Sequence[int]) -> Shape:
    return (*x[: len(x) - len(shape)], *shape)


_CONVOLVE_RANGE = _ConvolveRange()


def _kernel(x: Tensor, h: Tensor, dim: list[int], offset: list[int], shape: Sequence[int], *others: Any) -> Tensor:
    request = _Request(tuple(dim), tuple(offset), tuple(shape), *others)
    return run_plan(_CONVOLVE_RANGE, request, request.dtype, x, h)


def _fake(x: Tensor, h: Tensor, *options: Any) -> Tensor:
    request = _Request(*options)
    return x.new_empty(_result_shape(x.shape, request.shape), dtype=request.dtype)


def _gradient(index: int, like: Like, grad: Tensor, x: Tensor, h: Tensor, *options: Any) -> Tensor:
    (dims, offsets, _, circular, correlates, _), (shape, dtype) = options, like
    dtype = complex_dtype(dtype) if grad.is_complex() else dtype
    if correlates and index == 1:
        return convolve(x, grad, dims, offsets, shape, circular, True, dtype)
    back = [-offset for offset in offsets]
    return convolve(grad, h if index == 0 else x, dims, back, shape, circular, not correlates, dtype)


convolve = define(
    "convolve(Tensor x, Tensor h, int[] dim, SymInt[] offset, SymInt[] shape, bool circular, bool correlate, "
    "ScalarType dtype)",
    _kernel,
    _fake,
    _gradient,
)
