"""SciPy's convolutions and resampling, and PyTorch's STFT, with their arguments, for NumPy, PyTorch and CuPy arrays.

Besides SciPy's modes there are "causal", which gives the first points of "full", as many as the first array has, and
"circular", where that array is periodic. A second array on the host is copied to the first one's library and device.
`workers`, `dtype` and `out` are as in brimstone.fft.
"""

import operator
import sys
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import Array, beside, copy_of, library_of, view_of
from ._cache import PlanCache, plan_cache
from ._call import Operation, call, make_plan
from ._convolution_request import ModeName
from ._convolver import CONVOLVE, ConvolveWith
from ._correlator import CORRELATE, Method
from ._dtypes import DType, name_of
from ._dynamo import never_compiled
from ._filter import Filter
from ._plan import Restricted
from ._request import Integers, as_tuple
from ._resample import hilbert, resample
from ._stft import ISTFT, STFT, InverseRequest, PadMode, framing_of, lies_beside
from ._threads import threads_for

__all__ = ["Convolution", "Filter", "correlate", "fftconvolve", "hilbert", "istft", "oaconvolve", "resample", "stft"]


@never_compiled
def _of_two(operation: Operation, arguments: Any, workers: int | None, dtype: DType, out: Any, x: Any, h: Any) -> Any:
    result = call(plan_cache, operation, arguments, workers, dtype, out, x, (beside(x, h),))
    return result if result.shape or out is not None else result[()]  # NumPy's scalars give a scalar


def fftconvolve(
    in1: Array | ArrayLike,
    in2: Array | ArrayLike,
    mode: ModeName = "full",
    axes: Integers = None,
    *,
    workers: int | None = None,
    dtype: DType = None,
    out: Array | None = None,
) -> Any:
    """Convolve two arrays over `axes` (default: all), and broadcast them over the rest.

    The planner picks the method, so this is also oaconvolve.
    """
    return _of_two(CONVOLVE, (mode, as_tuple(axes, "axes"), False), workers, dtype, out, in1, in2)


oaconvolve = fftconvolve


def correlate(
    in1: Array | ArrayLike,
    in2: Array | ArrayLike,
    mode: ModeName = "full",
    method: Method = "auto",
    *,
    axes: Integers = None,
    workers: int | None = None,
    dtype: DType = None,
    out: Array | None = None,
) -> Any:
    """Convolve with `in2` reversed and conjugated. The result has the arrays' common dtype, and integers are exact.

    "direct" takes a pass over the result for each element of `in2`, and "auto" does so only for tiny arrays on the CPU.
    With mode="circular", element k is the sum over j of conj(in2[j]) * in1[k + j].
    """
    return _of_two(CORRELATE, ((mode, as_tuple(axes, "axes"), True), method), workers, dtype, out, in1, in2)


class Convolution:
    """fftconvolve with `h`, which is copied and prepared now, for arrays with the shape, dtype and device of `x`.

    `h` may lack leading axes of `x`. With `correlate` it is reversed and conjugated. Any number of threads and streams
    may call the object at once, and it must outlive the work that they queue. `shape` is that of the result.
    """

    @never_compiled
    def __init__(
        self,
        x: Array | ArrayLike,
        h: Array | ArrayLike,
        mode: ModeName = "full",
        axes: Integers = None,
        *,
        correlate: bool = False,
        workers: int | None = None,
        dtype: DType = None,
    ) -> None:
        library = library_of(x)
        like = library.readable(x)
        self._operation = Restricted(ConvolveWith(copy_of(library.readable(beside(like, h)))), view_of(like))
        self._request = mode, as_tuple(axes, "axes"), bool(correlate)
        self._workers, self._dtype = workers, None if dtype is None else name_of(dtype)
        self._plans = PlanCache(sys.maxsize)  # one for each set of strides, and each thread count
        key = (
            self._operation,
            self._request,
            threads_for(workers),
            library,
            (library.key(like),),
            self._dtype,
            None,
            False,
        )
        first = self._plans._get(key, make_plan)
        self.shape, self._description = first.shape, first.node.description

    def __call__(self, x: Array | ArrayLike, *, out: Array | None = None) -> Any:
        return call(self._plans, self._operation, self._request, self._workers, self._dtype, out, x)

    def __str__(self) -> str:
        return self._description


@never_compiled
def stft(
    input: Array | ArrayLike,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | ArrayLike | None = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    *,
    workers: int | None = None,
    dtype: DType = None,
) -> Any:
    """Transform windowed frames of the last axis, as torch.stft does. The result has shape (..., bins, frames).

    A window of the signal's library and device is read where it lies. Any other becomes part of the plan.
    """
    if return_complex is not None and not return_complex:
        raise ValueError("the STFT is always complex: view its parts afterwards, as with torch.view_as_real")
    operands = (window,) if lies_beside(window, input) else ()
    framing = framing_of(n_fft, hop_length, win_length, window, center, normalized, onesided, bool(operands))
    return call(plan_cache, STFT, (framing, pad_mode), workers, dtype, None, input, operands).swapaxes(-1, -2)


@never_compiled
def istft(
    input: Array | ArrayLike,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | ArrayLike | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
    *,
    workers: int | None = None,
    dtype: DType = None,
) -> Any:
    """Undo stft, as torch.istft does. Raise ValueError if the window and the hop leave a sample without weight."""
    framing = framing_of(n_fft, hop_length, win_length, window, center, normalized, onesided)
    request = InverseRequest(framing, None if length is None else operator.index(length), bool(return_complex))
    return call(plan_cache, ISTFT, request, workers, dtype, None, input)
