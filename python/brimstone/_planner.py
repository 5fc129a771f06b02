"""Transforms as operations: their result types, and the rules that turn one into a tree of native plans."""

import functools
import operator
from typing import SupportsIndex, TypeAlias

from ._descriptor import Descriptor, Layout, Steps
from ._dtypes import WIDE_DTYPES, input_for, is_complex, precision_for, storage_for, wide_dtype, widened
from ._hermitian import with_conjugate_half
from ._native import MAX_RANK, Direction, Kind, R2r
from ._nodes import COPY, ZEROS, Context, Node, leaf, loop, on_a_copy, sequence
from ._request import Problem, Request, Transform, problem_of
from ._view import View

# Real input halves the innermost axis of at least this length. A shorter one gains less than an outer one loses.
_LONG_AXIS = 16

# A call that is being planned asks for its result and then for its plan, and a short transform feels the repetition.
_latest_problem = functools.lru_cache(maxsize=1)(problem_of)


class Family(Transform):
    """A function such as rfft, with its forms for several axes."""

    def result_dtype(self, dtype: str) -> str:
        precision = precision_for(dtype)
        if self.kind == Kind.R2C and is_complex(dtype):
            raise TypeError("x must be a real sequence")
        return wide_dtype(precision, is_complex(dtype) if self.kind == Kind.R2R else self.kind != Kind.C2R)

    def result(self, request: Request, operands: list[View]) -> tuple[tuple[int, ...], str]:
        [x] = operands
        dtype = self.result_dtype(x.dtype)
        problem = _latest_problem(self, request, x.shape)
        return x.resized(problem.out_lengths()).shape, dtype if problem.n else x.dtype

    def plan(self, request: Request, operands: list[View], out: View, in_place: bool, context: Context) -> Node:
        [x] = operands
        problem = _latest_problem(self, request, x.shape)
        if 0 in x.shape:
            return ZEROS
        if not problem.n:
            return COPY
        cropped = x.cropped(problem.in_lengths())
        dtype = wide_dtype(precision_for(out.dtype), is_complex(x.dtype) or self.kind == Kind.C2R)
        if widened(x.dtype) == dtype and not x.flaw:
            return _transform(context, problem, cropped, out, in_place)
        converted = View.packed(cropped.shape, dtype, x.device)
        return on_a_copy(context, x, converted, _transform(context, problem, converted, out))


FAMILIES = {
    "fft": Family(Kind.C2C, Direction.FORWARD),
    "ifft": Family(Kind.C2C, Direction.INVERSE),
    "rfft": Family(Kind.R2C, Direction.FORWARD),
    "irfft": Family(Kind.C2R, Direction.INVERSE),
    "hfft": Family(Kind.C2R, Direction.FORWARD),
    "ihfft": Family(Kind.R2C, Direction.INVERSE),
    "dct": Family(Kind.R2R, Direction.FORWARD, R2r.DCT2),
    "idct": Family(Kind.R2R, Direction.INVERSE, R2r.DCT2),
    "dst": Family(Kind.R2R, Direction.FORWARD, R2r.DST2),
    "idst": Family(Kind.R2R, Direction.INVERSE, R2r.DST2),
}

_Axes: TypeAlias = int | tuple[int, ...] | None
_FORMS: dict[str, _Axes] = {"": -1, "2": (-2, -1), "n": None}

# Each function's family, and its default axes: a plain int where it takes `n` and `axis`.
FUNCTIONS = {
    name + form: (family, axes)
    for name, family in FAMILIES.items()
    for form, axes in _FORMS.items()
    if form != "2" or family.kind != Kind.R2R
}

_TYPES = {(R2r[f"{name}2"], type): R2r[f"{name}{type}"] for name in ("DCT", "DST") for type in (1, 2, 3, 4)}


def of_type(family: Family, type: SupportsIndex, orthogonalize: bool | None) -> Family:
    """Return a family of DCTs or DSTs with these arguments of SciPy's."""
    if family.r2r is None:
        raise TypeError("type and orthogonalize are only for DCTs and DSTs")
    if not hasattr(type, "__index__"):
        raise TypeError(f"type is {type!r}, but must be an integer")
    r2r = _TYPES.get((family.r2r, operator.index(type)))
    if r2r is None:
        raise ValueError(f"type is {type}, but must be 1, 2, 3 or 4")
    return Family(Kind.R2R, family.direction, r2r, None if orthogonalize is None else bool(orthogonalize))


def _transform(context: Context, problem: Problem, x: View, out: View, in_place: bool = False) -> Node:
    """`x` is cropped, and of a dtype that the kernels read."""
    if problem.kind == Kind.C2C and not is_complex(x.dtype):
        return _by_real_transform(context, problem, x, out)
    if problem.kind == Kind.R2R and is_complex(x.dtype):
        return _transform(context, problem, x.parts(), out.parts(), in_place)
    if len(problem.n) > MAX_RANK:
        return _in_two_steps(context, problem, x, out)
    return _directly(context, problem, x, out, in_place)


def _by_real_transform(context: Context, problem: Problem, x: View, out: View) -> Node:
    """The spectrum of real input is Hermitian, so compute half of it, and conjugate that into the rest."""
    axes = sorted(problem.n, key=lambda axis: (min(problem.n[axis], _LONG_AXIS), axis))
    real = problem._replace(kind=Kind.R2C, n={axis: problem.n[axis] for axis in axes})
    return with_conjugate_half(context, _transform(context, real, x, out.resized(real.bins())), axes, out)


def _in_two_steps(context: Context, problem: Problem, x: View, out: View) -> Node:
    """Give the axes that a native plan has no room for to a transform of their own."""
    # The shortest, whose plain sums leave a real bin exactly real. The last axis may be halved, so it stays.
    moved = sorted(list(problem.n)[:-1], key=problem.n.__getitem__)[: len(problem.n) - MAX_RANK]
    kind = Kind.R2R if problem.kind == Kind.R2R else Kind.C2C
    extra = problem._replace(kind=kind, n={axis: problem.n[axis] for axis in moved}, scale=1.0)
    rest = problem._replace(n={axis: n for axis, n in problem.n.items() if axis not in moved})
    first, second = (extra, rest) if problem.kind == Kind.C2R else (rest, extra)
    dtype = wide_dtype(precision_for(x.dtype), kind == Kind.C2C)
    middle = View.packed(x.resized(first.out_lengths()).shape, dtype, x.device)
    return sequence(context, _transform(context, first, x, middle), middle, _transform(context, second, middle, out))


def batch_axes(problem: Problem, x: View) -> list[int]:
    return [axis for axis, length in enumerate(x.shape) if axis not in problem.n and length > 1]


def descriptor_of(problem: Problem, x: View, out: View, batch: list[int], in_place: bool) -> Descriptor:
    """It is in place only if it can be."""
    present = [x.shape[axis] for axis in problem.n]
    pads = present != list(problem.in_lengths().values())
    descriptor = Descriptor(problem.kind, problem.direction, precision_for(x.dtype), list(problem.n.values()))
    descriptor.scale, descriptor.orthogonal = problem.scale, problem.orthogonal
    descriptor.in_place = in_place and not pads and storage_for(x.dtype) == storage_for(out.dtype)
    descriptor.layout = Layout(
        [x.strides[axis] for axis in problem.n],
        [out.strides[axis] for axis in problem.n],
        [x.shape[axis] for axis in batch],
        [x.strides[axis] for axis in batch],
        [out.strides[axis] for axis in batch],
    )
    if problem.r2r is not None:
        descriptor.r2r = [problem.r2r] * len(problem.n)
    if pads or x.dtype not in WIDE_DTYPES or out.dtype not in WIDE_DTYPES:
        descriptor.steps = Steps(
            input_for(x.dtype), input_length=present if pads else (), storage=storage_for(out.dtype)
        )
    return descriptor


def _directly(context: Context, problem: Problem, x: View, out: View, in_place: bool) -> Node:
    others = batch_axes(problem, x)
    looped, batch = others[:-MAX_RANK], others[-MAX_RANK:]
    node = leaf(context, descriptor_of(problem, x, out, batch, in_place and not looped))
    return loop(node, list(zip(x.byte_offsets(looped), out.byte_offsets(looped), strict=True))) if looped else node
