"""A streaming FIR filter."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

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


class Filter:
    """Called with each chunk of a stream, it returns as many samples, which join to scipy.signal.lfilter(taps, 1, x).

    Time runs along the last axis, and any others are channels, over which `taps` broadcasts. Chunks may have any
    lengths. One thread and one stream at a time may call it.
    """

    @never_compiled
    def __init__(self, taps: Array | ArrayLike, *, workers: int | None = None) -> None:
        library = library_of(taps)
        self._taps = copy_of(library.readable(taps))
        if not self._taps.shape or 0 in self._taps.shape:
            raise ValueError(f"taps has shape {tuple(self._taps.shape)}, but must hold at least one tap along an axis")
        self._workers = workers
        self._plans = PlanCache()
        self._operation: ConvolveWith | None = None
        self._history: Array | None = None  # the last samples, one fewer than the taps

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
        dtype = functools.reduce(common_dtype, map(promoted, [x.dtype, *known]))
        if 0 in x.shape:
            return library.allocator(np.broadcast_shapes(x.shape, (*self._taps.shape[:-1], 1)), dtype, x.device)()
        kept = self._taps.shape[-1] - 1
        joined = library.allocator((*channels, kept + _padded_length(samples, kept)), dtype, x.device)()
        joined[..., :kept] = 0 if self._history is None else self._history
        joined[..., kept : kept + samples] = chunk
        joined[..., kept + samples :] = 0
        operation = self._operation or ConvolveWith(beside(chunk, self._taps))
        result = call(self._plans, operation, ("valid", (-1,), False), self._workers, None, None, joined)
        self._operation, self._history = operation, copy_of(joined[..., samples : samples + kept])
        return result[..., :samples]
