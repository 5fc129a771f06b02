"""The transforms of scipy.fft, with its arguments, dtypes and errors, for NumPy, PyTorch and CuPy arrays."""

import bisect
import operator
from types import ModuleType
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, DeviceArrayT, library_of
from ._functions import many_axes, many_axes_r2r, one_axis, one_axis_r2r
from ._native import MAX_LENGTH, Kind, next_fast_length
from ._request import Integers
from ._threads import get_workers, set_workers

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_workers",
]

fft = one_axis("fft")
fft2 = many_axes("fft2")
fftn = many_axes("fftn")
ifft = one_axis("ifft")
ifft2 = many_axes("ifft2")
ifftn = many_axes("ifftn")
rfft = one_axis("rfft")
rfft2 = many_axes("rfft2")
rfftn = many_axes("rfftn")
irfft = one_axis("irfft")
irfft2 = many_axes("irfft2")
irfftn = many_axes("irfftn")
hfft = one_axis("hfft")
hfft2 = many_axes("hfft2")
hfftn = many_axes("hfftn")
ihfft = one_axis("ihfft")
ihfft2 = many_axes("ihfft2")
ihfftn = many_axes("ihfftn")
dct = one_axis_r2r("dct")
dctn = many_axes_r2r("dctn")
idct = one_axis_r2r("idct")
idctn = many_axes_r2r("idctn")
dst = one_axis_r2r("dst")
dstn = many_axes_r2r("dstn")
idst = one_axis_r2r("idst")
idstn = many_axes_r2r("idstn")


def _shift(name: str, x: Array | ArrayLike, axes: Integers) -> Any:
    # The library's own function, which its autograd and tracers follow.
    library = library_of(x)
    return library.on_device(getattr(library.module.fft, name))(x, axes)


@overload
def fftshift(x: DeviceArrayT, axes: Integers = None) -> DeviceArrayT: ...
@overload
def fftshift(x: ArrayLike, axes: Integers = None) -> NDArray[Any]: ...
def fftshift(x: Array | ArrayLike, axes: Integers = None) -> Any:
    """Move the zero frequency to the centre of `axes` (default: all)."""
    return _shift("fftshift", x, axes)


@overload
def ifftshift(x: DeviceArrayT, axes: Integers = None) -> DeviceArrayT: ...
@overload
def ifftshift(x: ArrayLike, axes: Integers = None) -> NDArray[Any]: ...
def ifftshift(x: Array | ArrayLike, axes: Integers = None) -> Any:
    """Undo fftshift."""
    return _shift("ifftshift", x, axes)


def _frequencies(name: str, n: int, d: float, xp: ModuleType | None, device: object) -> Any:
    placement = {} if device is None else {"device": device}
    return getattr((xp or np).fft, name)(n, d=d, **placement)


def fftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: object = None) -> Any:
    """Return the frequency of each bin of fft for `n` samples `d` apart, as an array of `xp` (default: NumPy)."""
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: object = None) -> Any:
    """Return the same for the bins of rfft."""
    return _frequencies("rfftfreq", n, d, xp, device)


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Return the least length from `target` up that is fast on every device, for complex or for real data."""
    n = operator.index(target)
    if not 0 <= n <= MAX_LENGTH:
        raise ValueError(f"target is {n}, but must be from 0 to 2**36")
    return next_fast_length(n, Kind.R2C if real else Kind.C2C)


def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Return the greatest such length up to `target`."""
    n = operator.index(target)
    next_fast_len(n)  # checks its range
    return bisect.bisect(range(1, n + 1), n, key=lambda length: next_fast_len(length, real))
