"""The arguments of scipy.signal's convolutions: what they mean for two shapes, and which of them are errors."""

from typing import Literal, NamedTuple, TypeAlias

from ._native import Mode
from ._request import resolve_axes

ModeName: TypeAlias = Literal["full", "same", "valid", "causal", "circular"]
Shape: TypeAlias = tuple[int, ...]

# The mode, the axes, and whether to correlate.
ConvolutionRequest: TypeAlias = tuple[ModeName, tuple[int, ...] | None, bool]

_MODES = {mode.name.lower(): mode for mode in Mode}


class Geometry(NamedTuple):
    mode: Mode
    correlates: bool
    axes: list[int]  # those with sums along them; on the rest the two arrays broadcast
    shape: Shape  # of the result
    must_swap: bool = False  # the second array is the larger, and the mode is "valid"

    def offset(self, n: int, m: int) -> int:
        """The index of the first output in the full convolution of `n` points with `m` taps."""
        if self.mode == Mode.SAME:
            return (m - 1) // 2
        return min(n, m) - 1 if self.mode == Mode.VALID or (self.mode == Mode.CIRCULAR and self.correlates) else 0


def _is_summed(mode: Mode, correlates: bool, named: bool, n: int, m: int) -> bool:
    if m == 1:
        return False
    if n != 1:
        return named
    # SciPy broadcasts a single point, and then crops every axis to the first array's length for "same".
    return mode == Mode.SAME or (named and (correlates or mode in (Mode.CAUSAL, Mode.CIRCULAR)))


def _length(mode: Mode, n: int, m: int) -> int:
    return n + m - 1 if mode == Mode.FULL else abs(n - m) + 1 if mode == Mode.VALID else n


def geometry_of(request: ConvolutionRequest, first: Shape, second: Shape) -> Geometry:
    name, given_axes, correlates = request
    shapes = f"{first} and {second}"
    if len(first) != len(second):
        raise ValueError(f"in1 and in2 should have the same dimensionality, but their shapes are {shapes}")
    if name not in _MODES:
        raise ValueError(
            f"mode is {name!r}, but acceptable mode flags are 'valid', 'same', or 'full', and 'causal' or 'circular'"
        )
    mode = _MODES[name]
    if 0 in (*first, *second) and mode not in (Mode.CAUSAL, Mode.CIRCULAR):
        return Geometry(mode, correlates, [], (0,))  # as in SciPy
    if given_axes == ():
        raise ValueError("when provided, axes cannot be empty")
    named = resolve_axes(len(first), None, given_axes)
    lengths = list(zip(first, second, strict=True))
    axes = [axis for axis, (n, m) in enumerate(lengths) if _is_summed(mode, correlates, axis in named, n, m)]
    if any(n != m and 1 not in (n, m) for axis, (n, m) in enumerate(lengths) if axis not in axes):
        raise ValueError(f"incompatible shapes for in1 and in2: {shapes}")
    longer = any(second[axis] > first[axis] for axis in axes)
    compared = named if correlates else axes
    if mode == Mode.VALID and longer and any(first[axis] > second[axis] for axis in compared):
        raise ValueError(
            f"For 'valid' mode, one must be at least as large as the other in every dimension, unlike {shapes}"
        )
    if mode == Mode.CIRCULAR and longer:
        raise ValueError(f"for 'circular' mode, in1 must be at least as large as in2, but their shapes are {shapes}")
    shape = [_length(mode, n, m) if axis in axes else m if n == 1 else n for axis, (n, m) in enumerate(lengths)]
    return Geometry(mode, correlates, axes, tuple(shape), must_swap=mode == Mode.VALID and longer)
