"""scipy.signal's resample and hilbert, each as two transforms with fused modes and factors."""

import operator
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import fft
from ._arrays import Array, beside, library_of, view_of
from ._dtypes import is_complex, precision_for, wide_dtype
from ._dynamo import never_compiled
from ._request import resolve_axes


def _weights(window: Any, n: int, x: Any) -> Any:
    """Return a weight for each bin, in the order of fft."""
    if callable(window):
        window = window(np.fft.fftfreq(n))
    elif not hasattr(window, "shape") or not window.shape:
        from scipy.signal import get_window  # only a window by name needs SciPy

        window = np.fft.fftshift(get_window(window, n))
    if tuple(np.shape(window)) != (n,):
        raise ValueError(f"window has shape {tuple(np.shape(window))}, but must have {(n,)}: one weight for each bin")
    return beside(x, window)


def _along(axis: int, index: Any) -> tuple[Any, ...]:
    return (slice(None),) * axis + (index,)


def _low_modes(spectrum: Any, weights: Any, modes: int, axis: int) -> Any:
    """Weigh a whole spectrum and truncate it. The two bins that meet at the Nyquist frequency each have a weight."""
    n, trailing = spectrum.shape[axis], (None,) * (spectrum.ndim - axis - 1)
    kept = np.r_[: modes // 2 + 1, n - (modes - 1) // 2 : n].tolist()
    low = spectrum[_along(axis, kept)]
    low *= weights[kept][(..., *trailing)]
    if modes % 2 == 0:
        low[_along(axis, modes // 2)] += spectrum[_along(axis, n - modes // 2)] * weights[n - modes // 2]
    return low


@never_compiled
def resample(
    x: Array | ArrayLike,
    num: SupportsIndex,
    t: Any = None,
    axis: SupportsIndex = 0,
    window: Any = None,
    domain: Literal["time", "freq"] = "time",
    *,
    workers: int | None = None,
) -> Any:
    """Resample a periodic signal to `num` points along `axis`, as scipy.signal.resample does.

    `window` weighs the spectrum: an array in the order of fft, a function of fftfreq's frequencies, or what SciPy's
    get_window() takes. With domain="freq", `x` is the spectrum. Given the times `t`, it also returns the new ones.
    """
    if domain not in ("time", "freq"):
        raise ValueError(f'domain is {domain!r}, but must be "time" or "freq"')
    signal: Any = library_of(x).readable(x)
    like, points = view_of(signal), operator.index(num)
    [along] = resolve_axes(len(like.shape), None, (operator.index(axis),))
    n = like.shape[along]
    if points < 1 or n < 1:
        raise ValueError(f"num is {points} and x has {n} points along axis {along}, but both must be at least 1")
    modes, weights = min(n, points), None if window is None else _weights(window, n, signal)
    common: dict[str, Any] = {"axis": along, "norm": "forward", "workers": workers}
    if domain == "time" and not is_complex(like.dtype):
        if weights is not None:  # a real signal has one weight for both frequencies
            bins = np.arange(modes // 2 + 1)
            weights = (weights[bins.tolist()] + weights[(-bins).tolist()]) / 2
        low = fft.rfft(signal, modes=modes, after=(weights,), **common)
        result = fft.irfft(low, points, modes=modes, **common)
    elif domain == "time" and (weights is None or n <= points):
        result = fft.ifft(fft.fft(signal, modes=modes, after=(weights,), **common), points, modes=modes, **common)
    elif domain == "time":
        result = fft.ifft(_low_modes(fft.fft(signal, **common), weights, modes, along), **common)
    else:
        weights = beside(signal, np.full(n, 1 / n)) if weights is None else weights / n
        if n <= points:
            result = fft.ifft(signal, points, modes=modes, before=(weights,), **common)
        else:
            result = fft.ifft(_low_modes(signal * 1.0, weights, modes, along), **common)
    if t is None:
        return result
    step = (t[1] - t[0]) * n / points
    return result, t[0] + step * beside(t, np.arange(points, dtype=np.float64))


@never_compiled
def hilbert(
    x: Array | ArrayLike,
    N: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    *,
    workers: int | None = None,
) -> Any:
    """Return the analytic signal of a real one along `axis`, from `N` bins, as scipy.signal.hilbert does."""
    library = library_of(x)
    signal = library.readable(x)
    like = view_of(signal)
    if is_complex(like.dtype):
        raise ValueError("x must be real.")
    [along] = resolve_axes(len(like.shape), None, (operator.index(axis),))
    n = like.shape[along] if N is None else operator.index(N)
    if n < 1:
        raise ValueError("N must be positive.")
    weights = library.allocator((n // 2 + 1,), wide_dtype(precision_for(like.dtype), False), like.device)()
    library.on_device(_fill_one_sided)(weights, n)
    # With the axis last, a transposed view gets the same plans, and so the same bits.
    spectrum = fft.rfft(signal.swapaxes(along, -1), n, workers=workers)
    return fft.ifft(spectrum, n, workers=workers, before=weights).swapaxes(along, -1)


def _fill_one_sided(weights: Array, n: int) -> None:
    """Each positive frequency also stands for its negative, which padding leaves at zero."""
    weights[...] = 1
    weights[1 : (n + 1) // 2] = 2
