"""Fourier transforms as operations: their result types, and the rules that turn one into a tree of native plans."""

from typing import NamedTuple

from ._descriptor import COMPLEX_DTYPES, PRECISIONS, REAL_DTYPES, Descriptor, Layout, Steps
from ._hermitian import with_conjugate_half
from ._native import MAX_RANK, Direction, Kind, Precision
from ._nodes import COPY, ZEROS, Context, Node, cropped_copy, leaf, loop, sequence
from ._request import Problem, Request, problem_of
from ._view import View

# Real input halves the innermost axis of at least this length. A shorter one gains less than an outer one loses.
_LONG_AXIS = 16


def _precision_for(dtype: str) -> Precision:
    """Promote as scipy.fft does."""
    if dtype in ("float96", "float128", "complex192", "complex256"):
        raise TypeError(f"{dtype} is not supported: convert it to double precision, or use scipy.fft")
    single = dtype in ("float16", "bfloat16", "float32", "complex32", "complex64")
    return Precision.FLOAT if single else Precision.DOUBLE


def _is_complex(x: View) -> bool:
    return x.dtype.startswith("complex")


class Family(NamedTuple):
    """A function such as rfft, with its 2 and n forms."""

    kind: Kind
    direction: Direction

    def result(self, request: Request, operands: list[View]) -> tuple[tuple[int, ...], str]:
        [x] = operands
        precision = _precision_for(x.dtype)
        if self.kind == Kind.R2C and _is_complex(x):
            raise TypeError("x must be a real sequence")
        problem = problem_of(*self, request, x.shape)
        dtype = (REAL_DTYPES if self.kind == Kind.C2R else COMPLEX_DTYPES)[precision]
        return x.resized(problem.out_lengths()).shape, dtype if problem.n else x.dtype

    def plan(self, request: Request, operands: list[View], out: View, in_place: bool, context: Context) -> Node:
        [x] = operands
        problem = problem_of(*self, request, x.shape)
        if 0 in x.shape:
            return ZEROS
        if not problem.n:
            return COPY
        cropped = x.resized({axis: min(x.shape[axis], n) for axis, n in problem.in_lengths().items()})
        dtype = (COMPLEX_DTYPES if _is_complex(x) or self.kind == Kind.C2R else REAL_DTYPES)[PRECISIONS[out.dtype]]
        if x.dtype == dtype and not x.flaw:
            return _transform(context, problem, cropped, out, in_place)
        converted = View.packed(cropped.shape, dtype, x.device)
        convert = COPY if cropped.shape == x.shape else cropped_copy(cropped.shape)
        return sequence(context, convert, converted, _transform(context, problem, converted, out))


FAMILIES = {
    "fft": Family(Kind.C2C, Direction.FORWARD),
    "ifft": Family(Kind.C2C, Direction.INVERSE),
    "rfft": Family(Kind.R2C, Direction.FORWARD),
    "irfft": Family(Kind.C2R, Direction.INVERSE),
    "hfft": Family(Kind.C2R, Direction.FORWARD),
    "ihfft": Family(Kind.R2C, Direction.INVERSE),
}
DEFAULT_AXES = {"": (-1,), "2": (-2, -1), "n": None}  # for each form of a family


def _transform(context: Context, problem: Problem, x: View, out: View, in_place: bool = False) -> Node:
    """`x` is cropped, and of a dtype that the kernels read."""
    if problem.kind == Kind.C2C and not _is_complex(x):
        return _by_real_transform(context, problem, x, out)
    if len(problem.n) > MAX_RANK:
        return _in_two_steps(context, problem, x, out)
    return _directly(context, problem, x, out, in_place)


def _by_real_transform(context: Context, problem: Problem, x: View, out: View) -> Node:
    """The spectrum of real input is Hermitian, so compute half of it, and conjugate that into the rest."""
    axes = sorted(problem.n, key=lambda axis: (min(problem.n[axis], _LONG_AXIS), axis))
    real = problem._replace(kind=Kind.R2C, n={axis: problem.n[axis] for axis in axes})
    return with_conjugate_half(context, _transform(context, real, x, out.resized(real.bins())), axes, out)


def _in_two_steps(context: Context, problem: Problem, x: View, out: View) -> Node:
    """Give the axes that a native plan has no room for to a complex transform of their own."""
    # The shortest, whose plain sums leave a real bin exactly real. The last axis may be halved, so it stays.
    moved = sorted(list(problem.n)[:-1], key=problem.n.__getitem__)[: len(problem.n) - MAX_RANK]
    extra = Problem(Kind.C2C, problem.direction, {axis: problem.n[axis] for axis in moved}, 1.0)
    rest = problem._replace(n={axis: n for axis, n in problem.n.items() if axis not in moved})
    first, second = (extra, rest) if problem.kind == Kind.C2R else (rest, extra)
    middle = View.packed(x.resized(first.out_lengths()).shape, COMPLEX_DTYPES[PRECISIONS[x.dtype]], x.device)
    return sequence(context, _transform(context, first, x, middle), middle, _transform(context, second, middle, out))


def _directly(context: Context, problem: Problem, x: View, out: View, in_place: bool) -> Node:
    others = [axis for axis, length in enumerate(x.shape) if axis not in problem.n and length > 1]
    looped, batch = others[:-MAX_RANK], others[-MAX_RANK:]
    present = [x.shape[axis] for axis in problem.n]
    pads = present != list(problem.in_lengths().values())
    descriptor = Descriptor(
        problem.kind,
        problem.direction,
        PRECISIONS[x.dtype],
        list(problem.n.values()),
        scale=problem.scale,
        in_place=in_place and not pads and not looped,
        layout=Layout(
            in_stride=[x.strides[axis] for axis in problem.n],
            out_stride=[out.strides[axis] for axis in problem.n],
            batch=[x.shape[axis] for axis in batch],
            batch_in_stride=[x.strides[axis] for axis in batch],
            batch_out_stride=[out.strides[axis] for axis in batch],
        ),
        steps=Steps(input_length=present) if pads else None,
    )
    node = leaf(context, descriptor)
    return loop(node, list(zip(x.byte_offsets(looped), out.byte_offsets(looped), strict=True))) if looped else node
