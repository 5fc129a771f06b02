"""A streaming FIR filter."""

import cmath
import functools
import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, beside, copy_of, library_of, view_of
from ._cache import PlanCache
from ._call import call
from ._convolver import ConvolveWith
from ._dtypes import common_dtype, promoted
from ._dynamo import never_compiled
from ._view import View

# A chunk is padded to one of a few lengths, so that a stream needs few plans: more bits waste less, and plan more.
_LENGTH_BITS = 3
_LEAST_STEP = 256


def _padded_length(samples: int, history: int) -> int:
    step = max(_LEAST_STEP, (1 << (history + samples).bit_length()) >> _LENGTH_BITS)
    return -(-samples // step) * step


def _turns(shift: float, position: int) -> float:
    """shift * position less the nearest whole number, from integers, so that it is exact however long the stream."""
    numerator, denominator = shift.as_integer_ratio()
    return ((2 * numerator * position + denominator) % (2 * denominator) - denominator) / (2 * denominator)


def _phasors(shift: float, step: int, count: int) -> NDArray[np.complex128]:
    """exp(2 pi i shift t) at `count` positions t, which are `step` apart from 0 on."""
    run = math.isqrt(count) + 1
    coarse, fine = (np.exp([2j * np.pi * _turns(shift, i * apart) for i in range(run)]) for apart in (run * step, step))
    return np.outer(coarse, fine).reshape(-1)[:count]


class Filter:
    """Called with each chunk of a stream, it returns that chunk's outputs, which join to lfilter(taps, 1, x).

    Time runs along the last axis, and any others are channels, over which `taps` broadcasts. Chunks may have any
    lengths. One thread and one stream at a time may call it.

    decimation: keeps the first of each so many outputs of the stream.
    shift: first multiplies the stream's sample t by exp(2j * pi * shift * t), which makes the result complex.
    """

    @never_compiled
    def __init__(
        self, taps: Array | ArrayLike, *, decimation: int = 1, shift: float = 0.0, workers: int | None = None
    ) -> None:
        library = library_of(taps)
        self._taps = copy_of(library.readable(taps))
        if not self._taps.shape or 0 in self._taps.shape:
            raise ValueError(f"taps has shape {tuple(self._taps.shape)}, but must hold at least one tap along an axis")
        self._decimation = operator.index(decimation)
        if self._decimation < 1:
            raise ValueError(f"decimation is {decimation}, but must be at least 1")
        if not math.isfinite(shift):
            raise ValueError(f"shift is {shift}, but must be finite")
        self._shift = math.remainder(shift, 1)
        self._least_dtype = "complex64" if shift else "float32"
        self._workers = workers
        self._plans = PlanCache()
        self._operations: dict[str, ConvolveWith] = {}  # by the result's dtype
        self._phasors: dict[str, Array] = {}  # likewise: those of the longest result so far
        self._history: Array | None = None  # the last samples, one fewer than the taps
        self._position = 0

    @never_compiled
    def __call__(self, chunk: Array | ArrayLike) -> Any:
        library = library_of(chunk)
        return library.on_device(self._filter)(library.readable(chunk))

    def _check(self, chunk: Array, x: View) -> None:
        if not x.shape:
            raise ValueError("a chunk must have at least one axis")
        if self._history is None or not x.shape[-1]:
            return
        before = view_of(self._history)
        if (library_of(chunk), x.device) != (library_of(self._history), before.device):
            raise TypeError(
                f"the stream began with arrays of {library_of(self._history).module.__name__} on {before.device}"
            )
        if x.shape[:-1] != before.shape[:-1]:
            raise ValueError(f"a chunk has shape {x.shape}, but the stream's channels have shape {before.shape[:-1]}")

    def _filter(self, chunk: Array) -> Any:
        library, x = library_of(chunk), view_of(chunk)
        self._check(chunk, x)
        *channels, samples = x.shape
        known = [view_of(array).dtype for array in (self._taps, self._history) if array is not None]
        dtype = functools.reduce(common_dtype, map(promoted, [x.dtype, *known]), self._least_dtype)
        outputs = range(samples)[-self._position % self._decimation :: self._decimation]
        if 0 in x.shape:
            shape = np.broadcast_shapes((*channels, len(outputs)), (*self._taps.shape[:-1], 1))
            return library.allocator(shape, dtype, x.device)()
        kept = self._taps.shape[-1] - 1
        joined = library.allocator((*channels, kept + _padded_length(samples, kept)), dtype, x.device)()
        joined[..., :kept] = 0 if self._history is None else self._history
        joined[..., kept : kept + samples] = chunk
        joined[..., kept + samples :] = 0
        operation = self._operations.get(dtype) or ConvolveWith(self._taps_beside(chunk, dtype))
        result = call(self._plans, operation, ("valid", (-1,), False), self._workers, None, None, joined)
        result = result[..., outputs.start : samples : min(outputs.step, samples)]
        if self._shift:
            result = result * self._phasors_beside(chunk, dtype, len(outputs))
            result *= cmath.exp(2j * math.pi * _turns(self._shift, self._position + outputs.start))
        elif self._decimation > 1:
            result = copy_of(result)  # a view would keep all the other outputs alive
        self._operations[dtype], self._history = operation, copy_of(joined[..., samples : samples + kept])
        self._position += samples
        return result

    def _taps_beside(self, chunk: Array, dtype: str) -> Any:
        """A shift commutes with filtering if the taps are shifted the other way, and then only outputs need one."""
        taps = beside(chunk, self._taps)
        if not self._shift:
            return taps
        shifted = library_of(taps).to_numpy(taps) * _phasors(-self._shift, 1, taps.shape[-1])
        return beside(chunk, shifted.astype(dtype))

    def _phasors_beside(self, chunk: Array, dtype: str, count: int) -> Any:
        if dtype not in self._phasors or self._phasors[dtype].shape[0] < count:
            phasors = _phasors(self._shift, self._decimation, 1 << count.bit_length())
            self._phasors[dtype] = beside(chunk, phasors.astype(dtype))
        return self._phasors[dtype][:count]
