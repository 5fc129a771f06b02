"""Convolution by the library's plans, as an operation."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _native
from ._arrays import Array, view_of
from ._convolution_request import ConvolutionRequest, Geometry, geometry_of
from ._descriptor import ConvolutionDescriptor, Layout
from ._direct_sums import direct_sums
from ._dtypes import INTEGER_INPUTS, common_dtype, input_for, is_complex, precision_for, promoted, storage_for, widened
from ._native import Mode
from ._nodes import ZEROS, Context, Node, converter, launcher
from ._view import View

# A cache line, which is more than a prepared filter needs.
_FILTER_ALIGNMENT = 64


class _TwoSteps(NamedTuple):
    prepare: Callable[[Array], Any]  # takes the second array
    node: Node  # runs on the output, the first array, and what that returned


class Convolve:
    """Takes a ConvolutionRequest and two arrays."""

    def result(self, request: ConvolutionRequest, operands: list[View]) -> tuple[tuple[int, ...], str]:
        x, h = operands
        geometry = geometry_of(request, x.shape, h.shape)
        dtype = common_dtype(promoted(x.dtype), promoted(h.dtype))
        is_product = not geometry.axes and 0 not in geometry.shape  # which SciPy leaves in the arrays' own type
        return geometry.shape, widened(common_dtype(x.dtype, h.dtype)) if is_product else dtype

    def plan(self, request: ConvolutionRequest, operands: list[View], out: View, _: bool, context: Context) -> Node:
        x, h = operands
        return in_one_step(context, geometry_of(request, x.shape, h.shape), x, h, out)


CONVOLVE = Convolve()


class ConvolveWith:
    """The same with a fixed second array, which each plan prepares once. It broadcasts over leading axes."""

    def __init__(self, h: Array) -> None:
        self._h = h

    def _taps_for(self, x: View) -> Array:
        taps: Array = self._h[(None,) * (len(x.shape) - len(self._h.shape)) + (...,)]
        return taps

    def result(self, request: ConvolutionRequest, operands: list[View]) -> tuple[tuple[int, ...], str]:
        return CONVOLVE.result(request, [*operands, view_of(self._taps_for(operands[0]))])

    def plan(self, request: ConvolutionRequest, operands: list[View], out: View, _: bool, context: Context) -> Node:
        [x] = operands
        h = self._taps_for(x)
        geometry = geometry_of(request, x.shape, h.shape)
        prepare, node = _two_steps(context, geometry, x, view_of(h), out, geometry.must_swap)
        prepared, run = context.library.on_device(prepare)(h), node.run
        context.device.synchronize(context.library.stream(h))  # calls may come on any stream
        return Node(lambda out, x: run(out, x, prepared), node.leaves)


def in_one_step(context: Context, geometry: Geometry, x: View, h: View, out: View) -> Node:
    """Each call prepares its own filter. The items are summed along any other axis where `out` has only one."""
    # The planner looks for a short filter, so where the order makes no difference the shorter array is that.
    x_points, h_points = (math.prod(view.shape[axis] for axis in geometry.axes) for view in (x, h))
    swap = geometry.must_swap or (geometry.mode == Mode.FULL and h_points > x_points)
    prepare, node = _two_steps(context, geometry, x, h, out, swap)
    run = node.run
    return Node(lambda out, x, h: run(out, x, prepare(h)), node.leaves)


def _two_steps(context: Context, geometry: Geometry, x: View, h: View, out: View, swap: bool) -> _TwoSteps:
    if 0 in (*x.shape, *h.shape):
        return _TwoSteps(_as_it_is, ZEROS)
    if not geometry.axes:
        return _TwoSteps(_as_it_is, direct_sums(context, geometry, x, h, out))
    if swap:
        return _TwoSteps(_as_it_is, _swapped(context, geometry, x, h, out))
    return _native_convolution(context, geometry, x, h, out)


def _as_it_is(h: Array) -> Array:
    return h


def _swapped(context: Context, geometry: Geometry, x: View, h: View, out: View) -> Node:
    """Filter `h` with `x`. To correlate, `h` is conjugated and read backwards."""
    conjugates = geometry.correlates and is_complex(h.dtype)
    signal, conjugate = converter(context, h, widened(h.dtype), conjugate=True) if conjugates else (h, _as_it_is)
    backwards = geometry.axes if geometry.correlates else []
    prepare, node = _native_convolution(context, geometry._replace(correlates=False), signal, x, out, backwards)
    return Node(lambda out, x, h: node.run(out, conjugate(h), prepare(x)), node.leaves)


def _layout(x: View, out: View, axes: list[int], batch: dict[int, int]) -> Layout:
    return Layout(
        in_stride=[x.strides[axis] for axis in axes],
        out_stride=[out.strides[axis] for axis in axes],
        batch=list(batch.values()),
        batch_in_stride=[x.strides[axis] if x.shape[axis] > 1 else 0 for axis in batch],
        batch_out_stride=[out.strides[axis] if out.shape[axis] > 1 else 0 for axis in batch],
    )


def _native_convolution(
    context: Context, geometry: Geometry, x: View, h: View, out: View, backwards: Sequence[int] = ()
) -> _TwoSteps:
    """`x` is read backwards along the axes in `backwards`."""
    dtype, axes = widened(out.dtype), geometry.axes
    is_read = widened(x.dtype) == dtype or (x.dtype in INTEGER_INPUTS and not is_complex(dtype))
    x, convert_signal = converter(context, x, x.dtype if is_read else dtype)
    h, convert_taps = converter(context, h, dtype)
    first_element, x = x.flipped(backwards)
    counts = enumerate(map(max, x.shape, h.shape, out.shape))
    batch = {axis: count for axis, count in counts if axis not in axes and count > 1}
    descriptor = ConvolutionDescriptor(
        geometry.mode,
        precision_for(dtype),
        is_complex(dtype),
        geometry.correlates,
        n=[x.shape[axis] for axis in axes],
        taps=[h.shape[axis] for axis in axes],
        input=input_for(x.dtype),
        storage=storage_for(out.dtype),
        layout=_layout(x, out, axes, batch),
        taps_layout=_layout(h, out, axes, batch),
        start=geometry.start,
        length=[out.shape[axis] for axis in axes],
        sum_batch=any(out.shape[axis] == 1 for axis in batch),
    )
    plan = _native.Plan.convolution(context.device, descriptor)
    address = context.library.address
    prepare_filter, convolve = (launcher(context, plan, method) for method in (plan.prepare_filter, plan.convolve))
    allocate = context.library.allocator((plan.filter_bytes + _FILTER_ALIGNMENT,), "uint8", out.device)

    def start_of(memory: Array) -> int:
        return -(-address(memory) // _FILTER_ALIGNMENT) * _FILTER_ALIGNMENT

    def prepare(given: Array) -> Array:
        taps = convert_taps(given)
        prepared: Array = allocate()
        prepare_filter(taps, address(taps), start_of(prepared))
        return prepared

    locate = address if descriptor.sum_batch else start_of  # a sum takes the taps themselves

    def run(result: Array, given: Array, prepared: Array) -> None:
        signal = convert_signal(given)
        convolve(signal, address(signal) + first_element, address(result), locate(prepared))

    return _TwoSteps(convert_taps if descriptor.sum_batch else prepare, Node(run, (plan,)))
