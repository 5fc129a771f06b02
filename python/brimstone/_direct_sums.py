"""Convolution by its definition, with the array library's own arithmetic: one pass over the result for each tap."""

import itertools

from ._arrays import Array
from ._convolution_request import Geometry
from ._dtypes import is_complex, widened
from ._native import Mode
from ._nodes import Context, Node, converter
from ._view import View

_WHOLE = slice(None)

# Along one axis: the outputs, the inputs and the tap whose product they gain.
_Term = tuple[slice, slice, slice]


def _terms(geometry: Geometry, axis: int, n: int, m: int) -> list[_Term]:
    if axis not in geometry.axes:
        return [(_WHOLE, _WHOLE, _WHOLE)]
    terms = []
    for j, wrap in itertools.product(range(m), (-n, 0, n) if geometry.mode == Mode.CIRCULAR else (0,)):
        shift = geometry.offset(n, m) - j + wrap  # output k takes input k + shift
        first, end = max(0, -shift), min(geometry.shape[axis], n - shift)
        tap = m - 1 - j if geometry.correlates else j
        if first < end:
            terms.append((slice(first, end), slice(first + shift, end + shift), slice(tap, tap + 1)))
    return terms


def direct_sums(context: Context, geometry: Geometry, x: View, h: View, out: View) -> Node:
    dtype = widened(out.dtype)
    _, convert_signal = converter(context, x, dtype)
    _, convert_taps = converter(context, h, dtype, conjugate=geometry.correlates and is_complex(h.dtype))
    allocate = context.library.allocator(out.shape, dtype, out.device)
    lengths = list(enumerate(zip(x.shape, h.shape, strict=True)))

    def run(result: Array, first: Array, second: Array) -> None:
        signal, taps, sums = convert_signal(first), convert_taps(second), allocate()
        sums[...] = 0
        for term in itertools.product(*(_terms(geometry, axis, n, m) for axis, (n, m) in lengths)):
            outputs, inputs, tap = zip(*term, strict=True) if term else (..., ..., ...)
            sums[outputs] += signal[inputs] * taps[tap]
        result[...] = sums

    return Node(run)
