"""The arguments of scipy.signal's convolutions: what they mean for two shapes, and which of them are errors."""

from collections.abc import Sequence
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
    start: Sequence[int] = ()  # along each of `axes`, the first of the mode's outputs that is kept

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


def _mismatch(rule: str, first: Shape, second: Shape) -> ValueError:
    return ValueError(f"{rule}, but their shapes are {first} and {second}")


def _mode_of(name: ModeName, first: Shape, second: Shape) -> Mode:
    if len(first) != len(second):
        raise _mismatch("in1 and in2 should have the same dimensionality", first, second)
    if name not in _MODES:
        raise ValueError(
            f"mode is {name!r}, but acceptable mode flags are 'valid', 'same', or 'full', and 'causal' or 'circular'"
        )
    return _MODES[name]


def geometry_of(request: ConvolutionRequest, first: Shape, second: Shape) -> Geometry:
    """In SciPy's modes, as in SciPy, an empty array gives a result of shape (0,)."""
    name, _, correlates = request
    mode = _mode_of(name, first, second)
    if 0 in (*first, *second) and mode not in (Mode.CAUSAL, Mode.CIRCULAR):
        return Geometry(mode, correlates, [], (0,))
    return geometry_of_items(request, first, second)


def geometry_of_items(request: ConvolutionRequest, first: Shape, second: Shape) -> Geometry:
    """An empty batch keeps its shape. Lengths may be PyTorch's symbols, so they are compared only where need be."""
    name, given_axes, correlates = request
    mode = _mode_of(name, first, second)
    if given_axes == ():
        raise ValueError("when provided, axes cannot be empty")
    named = resolve_axes(len(first), None, given_axes)
    lengths = list(zip(first, second, strict=True))
    axes = [axis for axis, (n, m) in enumerate(lengths) if _is_summed(mode, correlates, axis in named, n, m)]
    if any(n != 1 and m != 1 and n != m for axis, (n, m) in enumerate(lengths) if axis not in axes):
        raise ValueError(f"incompatible shapes for in1 and in2: {first} and {second}")
    longer = mode in (Mode.VALID, Mode.CIRCULAR) and any(second[axis] > first[axis] for axis in axes)
    compared = named if correlates else axes
    if mode == Mode.VALID and longer and any(first[axis] > second[axis] for axis in compared):
        raise _mismatch(
            "For 'valid' mode, one must be at least as large as the other in every dimension", first, second
        )
    if mode == Mode.CIRCULAR and longer:
        raise _mismatch("for 'circular' mode, in1 must be at least as large as in2", first, second)
    shape = [_length(mode, n, m) if axis in axes else m if n == 1 else n for axis, (n, m) in enumerate(lengths)]
    return Geometry(mode, correlates, axes, tuple(shape), must_swap=mode == Mode.VALID and longer)
