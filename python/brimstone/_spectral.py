"""Transforms with `centered`, `modes`, `before` or `after`, which a native plan does as it loads and stores."""

import functools
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array, beside, copier
from ._cache import PlanCache
from ._call import Operation, call
from ._descriptor import Descriptor, Factor, Steps
from ._dtypes import DType, is_complex, precision_for, wide_dtype, widened
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._native import MAX_FACTORS, Direction, Kind
from ._nodes import ZEROS, Context, Node, converter, launcher, running
from ._planner import Family, batch_axes, descriptor_of
from ._request import Integers, Problem, Request, as_tuple, problem_of, resolve_axes
from ._view import View

Centered: TypeAlias = bool | Literal["input", "output"]
# None, a number or an array; or a tuple of those, in which a vector lies along the transformed axis of its own place.
Factors: TypeAlias = Any

_SIDES = {False: (False, False), True: (True, True), "input": (True, False), "output": (False, True)}
_NUMBERS = int, float, complex, np.generic
_SEQUENCES = tuple, list


class Place(NamedTuple):
    """What an operand multiplies."""

    after: bool
    along: tuple[int, int] | None  # for a vector in a tuple: its index there, and the tuple's length

    def __str__(self) -> str:
        return ("after" if self.after else "before") + ("" if self.along is None else f"[{self.along[0]}]")


class Weights(NamedTuple):
    """A real vector along one transformed axis that never changes, and so is part of the plan."""

    after: bool
    along: int  # the axis's index among the transformed ones
    most: float  # of its elements
    others: tuple[tuple[int, float], ...]  # by index


class Options(NamedTuple):
    request: Request
    centered_input: bool
    centered_output: bool
    modes: int | tuple[int, ...] | None
    places: tuple[Place, ...]  # of the operands that follow x
    weights: tuple[Weights, ...] = ()


# A small transform on a GPU feels each microsecond, and finding these is quicker than making them.
_place = functools.lru_cache(maxsize=256)(Place)


@functools.lru_cache(maxsize=256)
def _options(request: Request, centered: Centered, modes: Any, places: tuple[Place, ...]) -> Options:
    return Options(request, *_SIDES[centered], modes, places)


def _is_tuple_of_factors(factors: tuple[Any, ...] | list[Any]) -> bool:
    if isinstance(factors, tuple):
        return not all(isinstance(factor, _NUMBERS) for factor in factors)
    return any(factor is None or getattr(factor, "ndim", 0) for factor in factors)


def options_of(
    request: Request, centered: Centered, modes: Integers, before: Factors, after: Factors, x: Any
) -> tuple[Options, tuple[Any, ...]]:
    """Return the part of a call's arguments that its plan depends on, and the factors as arrays like `x`."""
    if centered not in _SIDES:
        raise ValueError(f'centered is {centered!r}, but must be True, False, "input" or "output"')
    places: tuple[Place, ...] = ()
    arrays: tuple[Any, ...] = ()
    for is_after, factors in (False, before), (True, after):
        if factors is None:
            continue
        if not (isinstance(factors, _SEQUENCES) and _is_tuple_of_factors(factors)):
            arrays += (beside(x, factors),)
            places += (_place(is_after, None),)
            continue
        for index, factor in enumerate(factors):
            if factor is not None:
                arrays += (beside(x, factor),)
                places += (_place(is_after, (index, len(factors)) if arrays[-1].ndim == 1 else None),)
    counts: Any = None if modes is None else as_tuple(modes, "modes")
    if counts and not isinstance(modes, _SEQUENCES) and np.ndim(modes) == 0:  # type: ignore[arg-type]
        counts = counts[0]
    return _options(request, centered, counts, places), arrays


class _Job(NamedTuple):
    """A call, with the input, the result and the factors broadcast to one number of dimensions."""

    problem: Problem
    modes: dict[int, int]
    in_shape: tuple[int, ...]
    out_shape: tuple[int, ...]
    factor_axes: list[Sequence[int]]  # where each factor's own dimensions lie


class _Operand(NamedTuple):
    """An array that kernels can read, over all of the job's dimensions, and how a call's operands give it."""

    view: View
    make: Callable[[Sequence[Array]], Array]
    copies: bool = True


def _spread(view: View, axes: Sequence[int], ndim: int) -> View:
    """Put its dimensions at `axes`, among others of length 1. All of that length get a stride of 0."""
    own = {axis: (length, stride) for axis, length, stride in zip(axes, view.shape, view.strides, strict=True)}
    shape = tuple(own.get(axis, (1, 0))[0] for axis in range(ndim))
    return view._replace(shape=shape, strides=tuple(own[axis][1] if shape[axis] > 1 else 0 for axis in range(ndim)))


def _last(count: int, ndim: int) -> range:
    return range(ndim - count, ndim)


class Spectral(NamedTuple):
    """A family of transforms as an operation on x and its factors."""

    family: Family

    @property
    def reads_modes(self) -> bool:
        kind = self.family.kind
        return kind == Kind.C2R or (kind != Kind.R2C and self.family.direction == Direction.INVERSE)

    def _problem(self, options: Options, shape: tuple[int, ...]) -> tuple[Problem, dict[int, int]]:
        s, given_axes, norm = options.request
        if options.modes is None:
            return problem_of(self.family, options.request, shape), {}
        counted = s if s is not None or isinstance(options.modes, int) else options.modes
        axes = resolve_axes(len(shape), s, (given_axes,) if isinstance(given_axes, int) else given_axes)
        if given_axes is None and counted is not None:
            axes = axes[max(len(axes) - len(counted), 0) :]
        modes = (options.modes,) * len(axes) if isinstance(options.modes, int) else options.modes
        if len(modes) != len(axes):
            raise ValueError(f"modes is {modes}, but the axes {tuple(axes)} of the shape {shape} are transformed")
        lengths = modes if s is None and self.reads_modes else s
        problem = problem_of(self.family, (lengths, tuple(axes), norm), shape)
        n = tuple(problem.n.values())
        if not all(1 <= count <= length for count, length in zip(modes, n, strict=True)):
            raise ValueError(f"modes is {modes}, which does not fit in a transform of shape {n}")
        return problem, dict(zip(axes, modes, strict=True))

    def _job(self, options: Options, operands: list[View]) -> _Job:
        x, *factors = operands
        problem, modes = self._problem(options, x.shape)
        spectrum = problem._replace(n=modes).bins() if modes else {}
        if self.reads_modes and x.resized(spectrum).shape != x.shape:
            needed = x.resized(spectrum).shape
            raise ValueError(f"x has shape {x.shape}, but with modes={options.modes} it must have shape {needed}")
        if not problem.n:
            raise ValueError("at least 1 axis must be transformed")
        out = x.resized(spectrum if modes and not self.reads_modes else problem.out_lengths())
        ndim = max(len(operand.shape) for operand in operands)
        added = ndim - len(x.shape)
        problem = problem._replace(n={axis + added: n for axis, n in problem.n.items()})
        shapes = [[1] * added + list(array.shape) for array in (x, out)]
        factor_axes: list[Sequence[int]] = []
        for place, factor in zip(options.places, factors, strict=True):
            if place.along and place.along[1] != len(problem.n):
                name = str(place._replace(along=None))
                raise ValueError(f"{name} has {place.along[1]} vectors, but {len(problem.n)} axes are transformed")
            factor_axes.append([list(problem.n)[place.along[0]]] if place.along else _last(len(factor.shape), ndim))
            for axis, length in zip(factor_axes[-1], factor.shape, strict=True):
                if shapes[0][axis] == 1 and axis not in problem.n:
                    shapes[0][axis] = shapes[1][axis] = length
                elif length not in (1, shapes[place.after][axis]):
                    where = f" along axis {axis - added}" if place.along else ""
                    what = f"the result's {out.shape}" if place.after else f"the input's {x.shape}"
                    raise ValueError(f"{place} has shape {factor.shape}, which does not fit {what}{where}")
        modes = {axis + added: count for axis, count in modes.items()}
        return _Job(problem, modes, tuple(shapes[0]), tuple(shapes[1]), factor_axes)

    def result(self, options: Options, operands: list[View]) -> tuple[tuple[int, ...], str]:
        x, *factors = operands
        job, kind = self._job(options, operands), self.family.kind
        for place, factor in zip(options.places, factors, strict=True):
            if is_complex(factor.dtype) and kind in (Kind.R2R, Kind.C2R if place.after else Kind.R2C):
                side = "result" if place.after else "input"
                raise TypeError(f"{place} is {factor.dtype}, but must be real, like this transform's {side}")
        return job.out_shape, self.family.result_dtype(x.dtype)

    def plan(self, options: Options, operands: list[View], out: View, in_place: bool, context: Context) -> Node:
        x, *factors = operands
        job, precision = self._job(options, operands), precision_for(out.dtype)
        if 0 in job.in_shape or 0 in job.out_shape:
            return ZEROS
        problem, ndim = job.problem, len(job.in_shape)
        kept = {axis: min(job.in_shape[axis], n) for axis, n in problem.in_lengths().items()}
        shifted = [axis for axis in problem.n if problem.kind != Kind.C2R or axis != next(reversed(problem.n))]
        # Cropping follows the shift, and kernels only shift what they read whole.
        shifts_first = options.centered_input and any(kept[axis] < job.in_shape[axis] for axis in shifted)

        def operand(index: int, dtype: str, axes: Sequence[int], is_input: bool) -> _Operand:
            own = [i for i, axis in enumerate(axes) if axis in shifted and shifts_first and is_input]
            view, convert = converter(context, operands[index], dtype, packed=bool(own))
            if own:
                shift, pack = context.library.module.fft.ifftshift, copier(context.library, view)
                return _Operand(_spread(view, axes, ndim), lambda arrays: pack(shift(convert(arrays[index]), own)))
            return _Operand(
                _spread(view, axes, ndim), lambda arrays: convert(arrays[index]), view is not operands[index]
            )

        dtype = wide_dtype(precision, is_complex(x.dtype) or problem.kind in (Kind.C2C, Kind.C2R))
        source = operand(0, x.dtype if widened(x.dtype) == dtype else dtype, _last(len(x.shape), ndim), True)
        sides: tuple[list[_Operand], list[_Operand]] = [], []
        for index, (place, factor, axes) in enumerate(zip(options.places, factors, job.factor_axes, strict=True)):
            wide = wide_dtype(precision, is_complex(factor.dtype))
            sides[place.after].append(operand(index + 1, wide, axes, not place.after))
        before, after = (_within_limit(context, side) for side in sides)

        read = source.view._replace(shape=job.in_shape).resized(kept)
        if problem.kind == Kind.R2R and is_complex(x.dtype):
            read, out = read.parts(), out.parts()
        batch = batch_axes(problem, read)
        in_place = in_place and source.view == _spread(x, range(len(x.shape)), ndim) and not shifts_first
        descriptor = descriptor_of(problem, read, out, batch, in_place)
        steps = descriptor.steps = descriptor.steps or Steps()
        steps.centered_input, steps.centered = options.centered_input and not shifts_first, options.centered_output
        if job.modes and self.reads_modes:
            steps.input_modes, steps.input_length = list(job.modes.values()), ()
        else:
            steps.output_modes = list(job.modes.values())
        steps.before = [_described(factor.view, read, [*batch, *problem.n]) for factor in before]
        steps.after = [_described(factor.view, out, [*batch, *problem.n]) for factor in after]
        for is_after, described, array in (False, steps.before, read), (True, steps.after, out):
            vectors = [weights for weights in options.weights if weights.after == is_after]
            lengths, dtype = [array.shape[axis] for axis in problem.n], wide_dtype(precision, False)
            described += constant_factors(vectors, lengths, dtype, MAX_FACTORS - len(described))
        used = [source, *before, *after]
        return _running(context, descriptor, used, len(used) < len(operands) or any(one.copies for one in used))


def _described(factor: View, array: View, order: list[int]) -> Factor:
    strides = (*factor.strides, 0)  # the two parts of a complex DCT's input share a factor
    return Factor(is_complex(factor.dtype), [array.shape[axis] for axis in order], [strides[axis] for axis in order])


def constant_factors(vectors: list[Weights], lengths: list[int], dtype: str, room: int) -> list[Factor]:
    """Vectors beyond the plan's room for factors are multiplied together."""
    products: dict[int, Any] = {}
    for number, weights in enumerate(vectors):
        values = np.full(lengths[weights.along], weights.most, dtype)
        for index, value in weights.others:
            values[index : index + 1] = value  # unless the input is too short to have it
        along_axis = values.reshape(-1, *[1] * (len(lengths) - 1 - weights.along))
        products[number % room] = along_axis * products.get(number % room, 1)
    return [Factor(False, product.shape, values=product.tobytes()) for product in products.values()]


def _within_limit(context: Context, factors: list[_Operand]) -> list[_Operand]:
    """Multiply together the factors that a native plan has no room for."""
    if len(factors) <= MAX_FACTORS:
        return factors
    surplus = factors[MAX_FACTORS - 1 :]
    dtype = max((factor.view.dtype for factor in surplus), key=is_complex)
    product = View.packed(np.broadcast_shapes(*(f.view.shape for f in surplus)), dtype, surplus[0].view.device)
    pack = copier(context.library, product)

    def multiply(arrays: Sequence[Any]) -> Any:
        terms: list[Any] = [factor.make(arrays) for factor in surplus]
        shaped = (term.reshape(factor.view.shape) for term, factor in zip(terms, surplus, strict=True))
        return pack(functools.reduce(operator.mul, shaped))

    return [
        *factors[: MAX_FACTORS - 1],
        _Operand(_spread(product, range(len(product.shape)), len(product.shape)), multiply),
    ]


def _running(context: Context, descriptor: Descriptor, operands: list[_Operand], converts: bool) -> Node:
    plan = _native.Plan(context.device, descriptor)
    if len(operands) == 1 and not converts:
        return running(context, plan, descriptor.in_place)
    befores = sum(not factor.values for factor in descriptor.steps.before) if descriptor.steps else 0
    address, launch = context.library.address, launcher(context, plan, plan.execute_with_factors)
    makers = [operand.make for operand in operands]

    def run(out: Array, *arrays: Array) -> None:
        readable = [make(arrays) for make in makers] if converts else arrays
        x, *factors = map(address, readable)
        launch(out, x, address(out), factors[:befores], factors[befores:])

    return Node(run, (plan,), descriptor.in_place)


def call_with(
    cache: PlanCache,
    operation: Operation,
    request: Request,
    workers: int | None,
    dtype: DType,
    out: Any,
    x: Any,
    spectral: tuple[Centered, Integers, Factors, Factors],
) -> Any:
    """call() for a Spectral operation, with the caller's `centered`, `modes`, `before` and `after`."""
    if DYNAMO in sys.modules and is_compiling():
        return uncompiled(call_with)(cache, operation, request, workers, dtype, out, x, spectral)
    options, factors = options_of(request, *spectral, x)
    return call(cache, operation, options, workers, dtype, out, x, factors)
