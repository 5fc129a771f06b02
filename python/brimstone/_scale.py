"""Scaling in place."""

import itertools
import numbers
from typing import NamedTuple

from ._descriptor import COMPLEX_BY_COMPLEX, COMPLEX_BY_REAL, REAL_BY_REAL
from ._devices import open_device
from ._libraries import Array, View, library_of

# Each run is a call of its own. From this length on, fewer calls gain less than a wider stride loses in the cache.
_LONG_RUN = 256


class _Run(NamedTuple):
    stride: int
    length: int


def _runs_of(view: View) -> tuple[int, list[_Run]]:
    """Return the offset of the lowest element, and as few axes as reach all the others from there."""
    axes = [_Run(stride, length) for stride, length in zip(view.strides, view.shape, strict=True) if length > 1]
    lowest = sum(stride * (length - 1) for stride, length in axes if stride < 0)
    runs: list[_Run] = []
    reach = 0
    for stride, length in sorted(_Run(abs(stride), length) for stride, length in axes):
        if stride <= reach:
            raise ValueError(f"the strides of x, {view.strides} elements, may let its elements overlap")
        reach += stride * (length - 1)
        if runs and stride == runs[-1].stride * runs[-1].length:
            runs[-1] = _Run(runs[-1].stride, runs[-1].length * length)
        else:
            runs.append(_Run(stride, length))
    return lowest, runs or [_Run(1, 1)]


def _kind_of(dtype: str, alpha: complex) -> int:
    if dtype not in ("float32", "float64", "complex64", "complex128"):
        raise TypeError(f"x is of {dtype}, but must be of float32, float64, complex64 or complex128")
    if not isinstance(alpha, numbers.Complex):
        raise TypeError(f"alpha must be a number, not {type(alpha).__name__}")
    real_factor = isinstance(alpha, numbers.Real)
    if dtype.startswith("complex"):
        return COMPLEX_BY_REAL if real_factor else COMPLEX_BY_COMPLEX
    if not real_factor:
        raise TypeError(f"alpha is {alpha}, but x is real")
    return REAL_BY_REAL


def scale(x: Array, alpha: complex, *, workers: int | None = None) -> Array:
    """Multiply a NumPy, PyTorch or CuPy array by `alpha` in place, and return it.

    A real factor scales the two parts of a complex number separately, so 2 * (inf+1j) is inf+2j.
    """
    library = library_of(x)
    target = library.writable(x, "x")
    view = library.view(target)
    kind = _kind_of(view.dtype, alpha)
    device = open_device(view.device, workers)
    if 0 in view.shape:
        return x

    lowest, runs = _runs_of(view)
    inner = max(runs, key=lambda run: min(run.length, _LONG_RUN))  # among equals, the one with the least stride
    runs.remove(inner)
    stream = library.stream(target)
    for offsets in itertools.product(*(range(0, run.stride * run.length, run.stride) for run in runs)):
        first = lowest + sum(offsets)
        device.scale(library.export(target), first, inner.length, inner.stride, kind, complex(alpha), stream)
    return x
