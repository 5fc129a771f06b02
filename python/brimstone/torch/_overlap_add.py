"""Inverse transforms of frames, windowed and added up by one native plan."""

from typing import TypeAlias

from .. import _native
from .._arrays import Array
from .._descriptor import Factor, IstftDescriptor, Layout
from .._dtypes import is_complex, precision_for, wide_dtype, widened
from .._native import Kind
from .._nodes import ZEROS, Context, Node, converter, launcher
from .._request import problem_of
from .._spectral import constant_factors
from .._view import View
from ._transform_operation import TransformRequest, as_scipys, weights_of

# The transform of each frame, the hop, and the signal's length.
_Request: TypeAlias = tuple[TransformRequest, int, int]


def _of_each_frame(window: View) -> Factor:
    """The plan's factors have no dimension for the frames."""
    shape, strides = ([*values[:-2], values[-1]] for values in (window.shape, window.strides))
    return Factor(is_complex(window.dtype), shape, strides)


class _OverlapAdd:
    """Takes an array of shape (..., frames, bins) and perhaps a window, and gives one of (..., 1, samples)."""

    def result(self, request: _Request, operands: list[View]) -> tuple[tuple[int, ...], str]:
        (transform, _, samples), x = request, operands[0]
        family, plain = as_scipys(transform)
        if x.resized(problem_of(family, plain, x.shape).in_lengths()) != x:
            raise ValueError(f"a tensor of shape {x.shape} does not have the bins of its frames")
        return (*x.shape[:-2], 1, samples), family.result_dtype(x.dtype)

    def plan(self, request: _Request, operands: list[View], out: View, _: bool, context: Context) -> Node:
        (transform, hop, samples), (x, *windows) = request, operands
        if 0 in (*x.shape, samples):
            return ZEROS
        precision = precision_for(out.dtype)
        problem, [n] = problem_of(*as_scipys(transform), x.shape), transform.n
        x, convert = converter(context, x, wide_dtype(precision, True))
        factors = [converter(context, each, wide_dtype(precision, is_complex(each.dtype))) for each in windows]
        descriptor = IstftDescriptor(
            precision,
            complex=problem.kind == Kind.C2C,
            hop=hop,
            frames=x.shape[-2],
            start=0,
            length=samples,
            scale=problem.scale * n,
            window=[1.0] * n,
            layout=Layout(x.strides[-2:], out.strides[-1:], x.shape[:-2], x.strides[:-2], out.strides[:-2]),
            overlap_add=True,
            before=constant_factors(list(weights_of(transform)), [x.shape[-1]], wide_dtype(precision, False), 1),
            after=[_of_each_frame(view) for view, _ in factors],
        )
        plan = _native.Plan.istft(context.device, descriptor)
        address, launch = context.library.address, launcher(context, plan, plan.execute_with_factors)
        is_narrow = widened(out.dtype) != out.dtype
        allocate = context.library.allocator(out.shape, widened(out.dtype), out.device)

        def run(result: Array, given: Array, *window: Array) -> None:
            bins, sums = convert(given), allocate() if is_narrow else result
            weights = [make(each) for (_, make), each in zip(factors, window, strict=True)]
            launch(sums, address(bins), address(sums), [], list(map(address, weights)))
            if is_narrow:
                result[...] = sums

        return Node(run, (plan,))


OVERLAP_ADD = _OverlapAdd()
