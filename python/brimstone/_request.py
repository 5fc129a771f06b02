"""scipy.fft's arguments: what they mean for an array of a given shape, and which of them are errors."""

import math
import operator
from collections.abc import Iterable
from typing import Literal, NamedTuple, SupportsIndex, TypeAlias

from numpy.exceptions import AxisError

from ._descriptor import C2C, C2R, FORWARD, INVERSE, R2C

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None


class Family(NamedTuple):
    """A function such as rfft, with its 2 and n forms."""

    kind: int
    direction: int


FAMILIES = {
    "fft": Family(C2C, FORWARD),
    "ifft": Family(C2C, INVERSE),
    "rfft": Family(R2C, FORWARD),
    "irfft": Family(C2R, INVERSE),
    "hfft": Family(C2R, FORWARD),
    "ihfft": Family(R2C, INVERSE),
}
DEFAULT_AXES = {"": (-1,), "2": (-2, -1), "n": None}  # for each form of a family

# Family, lengths, axes, norm and workers. A plain tuple, since every call makes one and looks it up.
Request: TypeAlias = tuple[Family, tuple[int, ...] | None, tuple[int, ...] | None, Norm, int | None]


def one_axis_request(
    family: Family, n: SupportsIndex | None, axis: SupportsIndex, norm: Norm, workers: int | None
) -> Request:
    if n is None:
        return family, None, (operator.index(axis),), norm, workers
    length = operator.index(n)
    _check_lengths([length])  # -1 has a meaning only in `s`
    return family, (length,), (operator.index(axis),), norm, workers


def many_axes_request(family: Family, s: Integers, axes: Integers, norm: Norm, workers: int | None) -> Request:
    return family, _as_tuple(s, "shape"), _as_tuple(axes, "axes"), norm, workers


def _as_tuple(values: Integers, name: str) -> tuple[int, ...] | None:
    if values is None:
        return None
    try:
        return tuple(map(operator.index, values if isinstance(values, Iterable) else [values]))
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def _check_lengths(lengths: list[int]) -> None:
    if any(n < 1 for n in lengths):
        raise ValueError(f"invalid number of data points ({lengths if len(lengths) > 1 else lengths[0]}) specified")


class Geometry(NamedTuple):
    axes: list[int]
    n: list[int]
    wanted: list[int]  # input elements along each of the axes: more are cropped, and fewer padded with zeros
    out_shape: tuple[int, ...]
    scale: float


def _resolve_axes(ndim: int, s: tuple[int, ...] | None, axes: tuple[int, ...] | None) -> list[int]:
    if axes is None:
        if s is not None and len(s) > ndim:
            raise ValueError("shape requires more axes than are present")
        return list(range(0 if s is None else ndim - len(s), ndim))
    if not all(-ndim <= axis < ndim for axis in axes):
        raise AxisError(f"axes exceeds dimensionality of input: {axes} for {ndim} dimensions")
    resolved = [axis % ndim for axis in axes]
    if len(set(resolved)) < len(resolved):
        raise ValueError("all axes must be unique")
    if s is not None and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return resolved


def _scale(norm: Norm, direction: int, points: int) -> float:
    if norm == "ortho":
        return 1 / math.sqrt(points)
    if norm not in (None, "backward", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return 1 / points if (norm == "forward") == (direction == FORWARD) else 1.0


def geometry_of(request: Request, shape: tuple[int, ...]) -> Geometry:
    (kind, direction), s, given_axes, norm, _ = request
    axes = _resolve_axes(len(shape), s, given_axes)
    if not axes and kind != C2C:
        raise ValueError("at least 1 axis must be transformed")
    n = [shape[axis] if s is None or s[i] == -1 else s[i] for i, axis in enumerate(axes)]
    if kind == C2R and s is None:
        n[-1] = 2 * (n[-1] - 1)
    _check_lengths(n)

    bins = n if kind == C2C else [*n[:-1], n[-1] // 2 + 1]
    out_shape = list(shape)
    for axis, length in zip(axes, n if kind == C2R else bins, strict=True):
        out_shape[axis] = length
    return Geometry(axes, n, bins if kind == C2R else n, tuple(out_shape), _scale(norm, direction, math.prod(n)))
