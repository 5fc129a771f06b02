"""Scaling in place."""

import functools
import numbers
import sys
from typing import Any, NamedTuple

from ._arrays import ArrayT, Library, ViewKey, library_of, retry_for_memory
from ._devices import open_device
from ._dtypes import WIDE_DTYPES, is_complex, precision_for
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._native import Precision, ScalingKind
from ._threads import threads_for
from ._view import View

# Each vector is a call of its own. From this length on, fewer calls gain less than a wider stride loses in the cache.
_LONG_VECTOR = 256


class _Vectors(NamedTuple):
    """An array as evenly spaced elements, repeated along its other axes."""

    length: int
    increment: int
    lowest: int  # the offset in bytes of the lowest element
    precision: Precision
    starts: View  # the first element of each vector, from there


@functools.lru_cache(maxsize=64)
def _vectors_of(library: Library[Any], key: ViewKey) -> _Vectors:
    x = library.view(key)
    if x.dtype not in WIDE_DTYPES:
        raise TypeError(f"x is of {x.dtype}, but must be of float32, float64, complex64 or complex128")
    x.check_writable("x")
    x.check_distinct("x")
    merged = [(1, 0 if 0 in x.shape else 1)]
    for stride, length in x.sorted_axes():
        if stride == merged[-1][0] * merged[-1][1]:
            merged[-1] = merged[-1][0], merged[-1][1] * length
        else:
            merged.append((stride, length))
    increment, length = max(merged, key=lambda axis: min(axis[1], _LONG_VECTOR))  # among equals, the least stride
    merged.remove((increment, length))
    starts = x._replace(shape=tuple(n for _, n in merged), strides=tuple(stride for stride, _ in merged))
    return _Vectors(length, increment, x.span().start, precision_for(x.dtype), starts)


def _kind_of(dtype: str, alpha: complex) -> ScalingKind:
    if not isinstance(alpha, numbers.Complex):
        raise TypeError(f"alpha must be a number, not {type(alpha).__name__}")
    real_factor = isinstance(alpha, numbers.Real)
    if is_complex(dtype):
        return ScalingKind.COMPLEX_BY_REAL if real_factor else ScalingKind.COMPLEX_BY_COMPLEX
    if not real_factor:
        raise TypeError(f"alpha is {alpha}, but x is real")
    return ScalingKind.REAL_BY_REAL


def scale(x: ArrayT, alpha: complex, *, workers: int | None = None) -> ArrayT:
    """Multiply a NumPy, PyTorch or CuPy array by `alpha` in place, and return it.

    A real factor scales the two parts of a complex number separately, so 2 * (inf+1j) is inf+2j.
    """
    if DYNAMO in sys.modules and is_compiling():
        return uncompiled(scale)(x, alpha, workers=workers)
    library = library_of(x)
    target = library.writable(x, "x")
    length, increment, lowest, precision, starts = _vectors_of(library, library.key(target))
    scaling = _kind_of(starts.dtype, alpha), precision, length, increment, complex(alpha)
    device = open_device(starts.device, threads_for(workers))
    first, stream = library.address(target) + lowest, library.stream(target)
    for offset in starts.byte_offsets(range(len(starts.shape))):
        retry_for_memory(starts.device, device.scale, *scaling, first + offset, stream)
    return x
