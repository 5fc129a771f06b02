"""scipy.fft's arguments: what they mean for an array of a given shape, and which of them are errors."""

import math
import operator
from collections.abc import Iterable
from typing import Literal, NamedTuple, SupportsIndex, TypeAlias

from numpy.exceptions import AxisError

from ._native import MAX_ELEMENTS, MAX_LENGTH, Direction, Kind, R2r

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

# Lengths, axes and norm. The axes are a plain int where the function takes `n` and `axis`. Every call makes a request
# and looks it up, so it is a plain tuple.
Request: TypeAlias = tuple[tuple[int, ...] | None, int | tuple[int, ...] | None, Norm]

_HALVING = Kind.R2C, Kind.C2R


def one_axis_request(n: SupportsIndex | None, axis: SupportsIndex, norm: Norm) -> Request:
    return None if n is None else (operator.index(n),), operator.index(axis), norm


_ITERABLES = tuple, Iterable  # the abstract class alone is slow to test for


def many_axes_request(s: Integers, axes: Integers, norm: Norm) -> Request:
    return as_tuple(s, "shape"), as_tuple(axes, "axes"), norm


def as_tuple(values: Integers, name: str) -> tuple[int, ...] | None:
    if values is None:
        return None
    try:
        return tuple(map(operator.index, values if isinstance(values, _ITERABLES) else [values]))
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


class Transform(NamedTuple):
    """What a function does along its axes."""

    kind: Kind
    direction: Direction
    r2r: R2r | None = None
    orthogonalize: bool | None = None  # None: where the norm is "ortho"

    def period(self, n: int) -> int:
        """The length of the Fourier transform that one of `n` points amounts to."""
        return n if self.r2r is None else 2 * (n + {R2r.DCT1: -1, R2r.DST1: 1}.get(self.r2r, 0))


class Problem(NamedTuple):
    """A transform, apart from where its arrays lie."""

    kind: Kind
    direction: Direction
    n: dict[int, int]  # the length along each transformed axis; a real transform halves the last
    scale: float
    r2r: R2r | None = None
    orthogonal: bool = False

    def bins(self) -> dict[int, int]:
        if self.kind not in _HALVING:
            return self.n
        halved = next(reversed(self.n))
        return {**self.n, halved: self.n[halved] // 2 + 1}

    def in_lengths(self) -> dict[int, int]:
        """More input is cropped, and less is padded with zeros."""
        return self.bins() if self.kind == Kind.C2R else self.n

    def out_lengths(self) -> dict[int, int]:
        return self.n if self.kind == Kind.C2R else self.bins()


def resolve_axes(ndim: int, s: tuple[int, ...] | None, axes: tuple[int, ...] | None) -> list[int]:
    if axes is None:
        if s is not None and len(s) > ndim:
            raise ValueError("shape requires more axes than are present")
        return list(range(0 if s is None else ndim - len(s), ndim))
    if axes and not -ndim <= min(axes) <= max(axes) < ndim:
        raise AxisError(f"axes exceeds dimensionality of input: {axes} for {ndim} dimensions")
    resolved = [axis % ndim for axis in axes]
    if len(set(resolved)) < len(resolved):
        raise ValueError("all axes must be unique")
    if s is not None and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return resolved


def _check_lengths(lengths: list[int]) -> None:
    if lengths and min(lengths) < 1:
        raise ValueError(f"invalid number of data points ({lengths if len(lengths) > 1 else lengths[0]}) specified")
    if lengths and (max(lengths) > MAX_LENGTH or math.prod(lengths) > MAX_ELEMENTS):
        raise ValueError(f"the transform is too large: it may have {MAX_ELEMENTS} points, and {MAX_LENGTH} on an axis")


def scale_for(norm: Norm, transform: Transform, lengths: list[int]) -> float:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if norm != "ortho" and (norm == "forward") != (transform.direction == Direction.FORWARD):
        return 1.0
    points = math.prod(map(transform.period, lengths))
    return 1 / (math.sqrt(points) if norm == "ortho" else points)


def problem_of(transform: Transform, request: Request, shape: tuple[int, ...]) -> Problem:
    kind, direction, r2r, orthogonalize = transform
    s, given_axes, norm = request
    one_axis = isinstance(given_axes, int)
    axes = resolve_axes(len(shape), s, (given_axes,) if isinstance(given_axes, int) else given_axes)
    if not axes and kind in _HALVING:
        raise ValueError("at least 1 axis must be transformed")
    n = [shape[axis] if s is None or (s[i] == -1 and not one_axis) else s[i] for i, axis in enumerate(axes)]
    if kind == Kind.C2R and s is None:
        # In SciPy one bin is an error to irfft, and one point to irfft2 and irfftn.
        n[-1] = 1 if n[-1] == 1 and not one_axis else 2 * (n[-1] - 1)
    _check_lengths(n)
    if r2r == R2r.DCT1 and 1 in n:
        raise ValueError(f"n is 1 along axis {axes[n.index(1)]}, but a DCT of type 1 needs at least 2 points")
    orthogonal = r2r is not None and (norm == "ortho" if orthogonalize is None else orthogonalize)
    return Problem(kind, direction, dict(zip(axes, n, strict=True)), scale_for(norm, transform, n), r2r, orthogonal)
