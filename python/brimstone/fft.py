"""The FFTs of scipy.fft, with its arguments, dtypes and errors, for NumPy, PyTorch and CuPy arrays."""

import operator
from types import ModuleType
from typing import SupportsIndex

import numpy as np

from . import _native
from ._descriptor import C2C, MAX_LENGTH, R2C
from ._functions import many_axes, one_axis
from ._libraries import Array, library_of
from ._request import Integers

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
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
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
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


def fftshift(x: Array, axes: Integers = None) -> Array:
    """Move the zero frequency to the centre of `axes` (default: all)."""
    return library_of(x).module.fft.fftshift(x, axes)


def ifftshift(x: Array, axes: Integers = None) -> Array:
    """Undo fftshift."""
    return library_of(x).module.fft.ifftshift(x, axes)


def _frequencies(name: str, n: int, d: float, xp: ModuleType | None, device: object) -> Array:
    placement = {} if device is None else {"device": device}
    return getattr((xp or np).fft, name)(n, d=d, **placement)


def fftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: object = None) -> Array:
    """Return the frequency of each bin of fft for `n` samples `d` apart, as an array of `xp` (default: NumPy)."""
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: object = None) -> Array:
    """Return the same for the bins of rfft."""
    return _frequencies("rfftfreq", n, d, xp, device)


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Return the least length from `target` up that is fast on every device, for complex or for real data."""
    n = operator.index(target)
    if not 0 <= n <= MAX_LENGTH:
        raise ValueError(f"target is {n}, but must be from 0 to 2**36")
    return _native.next_fast_length(n, R2C if real else C2C)
