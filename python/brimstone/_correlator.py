"""scipy.signal.correlate as an operation. Unlike fftconvolve it keeps the arrays' dtype, so integers must be exact."""

import math
from typing import Any, Literal, TypeAlias

from ._arrays import Array
from ._convolution_request import ConvolutionRequest, geometry_of
from ._convolver import CONVOLVE
from ._direct_sums import direct_sums
from ._dtypes import FLOATING_DTYPES, common_dtype
from ._nodes import Context, Node, converter
from ._view import View

Method: TypeAlias = Literal["auto", "direct", "fft"]
_Arguments: TypeAlias = tuple[ConvolutionRequest, Method]

# Up to this product of the two sizes, "auto" takes direct sums on the CPU, which keep an exact result exact.
_DIRECT_PRODUCTS = 1024

# While the product of the two arrays' norms has at most this many bits, the error of a convolution in double is far
# below a half.
_EXACT_BITS = 47


class Correlate:
    def result(self, arguments: _Arguments, operands: list[View]) -> tuple[tuple[int, ...], str]:
        request, method = arguments
        if method not in ("auto", "direct", "fft"):
            raise ValueError(f"method is {method!r}, but must be 'auto', 'direct' or 'fft'")
        shape, _ = CONVOLVE.result(request, operands)
        return shape, common_dtype(*(operand.dtype for operand in operands))

    def plan(self, arguments: _Arguments, operands: list[View], out: View, in_place: bool, context: Context) -> Node:
        (request, method), (x, h) = arguments, operands
        geometry, products = geometry_of(request, x.shape, h.shape), math.prod(x.shape) * math.prod(h.shape)
        is_tiny = products <= _DIRECT_PRODUCTS and out.device == "cpu"
        if products and (method == "direct" or (method == "auto" and is_tiny)):
            return direct_sums(context, geometry, x, h, out)
        if not products or out.dtype in FLOATING_DTYPES:
            return CONVOLVE.plan(request, operands, out, in_place, context)
        return _of_integers(context, request, x, h, out)


CORRELATE = Correlate()


def _bits(x: Any) -> int:
    return max(int(x.max()), -int(x.min())).bit_length()


def _of_integers(context: Context, request: ConvolutionRequest, x: View, h: View, out: View) -> Node:
    """Round a result in double. Numbers too large for that are split into their high and low bits first."""
    (x, convert_first), (h, convert_second) = (converter(context, view, "int64", packed=True) for view in (x, h))
    doubles = View.packed(out.shape, "float64", out.device)
    node = CONVOLVE.plan(request, [x, h], doubles, False, context)
    allocate = context.library.allocator(doubles.shape, doubles.dtype, doubles.device)
    _, to_integers = converter(context, doubles, "int64")
    spare_bits = _EXACT_BITS - math.log2(math.prod(x.shape) * math.prod(h.shape)) / 2

    def sums(*pair: Any) -> Any:
        bits = list(map(_bits, pair))
        if sum(bits) <= spare_bits:
            result = allocate()
            node.run(result, *pair)
            return to_integers(result.round())
        larger, low_bits = bits.index(max(bits)), max(bits) // 2
        parts = pair[larger] >> low_bits, pair[larger] & ((1 << low_bits) - 1)
        high, low = (sums(*pair[:larger], part, *pair[larger + 1 :]) for part in parts)
        return (high << low_bits) + low

    def run(result: Array, first: Array, second: Array) -> None:
        result[...] = sums(convert_first(first), convert_second(second))

    return Node(run, node.leaves)
