"""A transform or its adjoint, the conjugate transpose, as one native plan.

A transform is a matrix of plain exponentials, cosines or sines, after weights on its input: C2R counts most bins twice,
and some DCTs halve an end. The matrix's adjoint is that of the opposite transform. So the adjoint is the opposite
transform, between undoing that one's weights and applying the original's.
"""

import functools
from typing import Any, NamedTuple

from .._call import Operation
from .._native import Direction, Kind, R2r
from .._nodes import Context, Node
from .._planner import FAMILIES, Family, of_type
from .._request import Norm, Request
from .._spectral import Options, Place, Spectral, Weights
from .._view import View

_ADJOINT_NORMS: dict[Norm, Norm] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_OPPOSITE_KINDS = {Kind.R2C: Kind.C2R, Kind.C2R: Kind.R2C}


class TransformRequest(NamedTuple):
    """The arguments of brimstone::transform but for `x` and `dtype`, and what each further operand multiplies."""

    name: str
    dim: tuple[int, ...]
    n: tuple[int, ...]
    modes: tuple[int, ...] | None
    norm: Norm
    orthogonal: bool
    adjoint: bool
    places: tuple[Place, ...] = ()

    @property
    def family(self) -> Family:
        """The transform that runs."""
        return _family_of(self.name, self.orthogonal, self.adjoint)


def _opposite(family: Family) -> Family:
    direction = Direction.INVERSE if family.direction == Direction.FORWARD else Direction.FORWARD
    return family._replace(kind=_OPPOSITE_KINDS.get(family.kind, family.kind), direction=direction)


@functools.cache
def _family_of(name: str, orthogonal: bool, adjoint: bool) -> Family:
    family = FAMILIES[name] if name in FAMILIES else of_type(FAMILIES[name[:-1]], int(name[-1]), orthogonal)
    return _opposite(family) if adjoint else family


def _input_weights(family: Family, n: int, modes: int, is_last: bool) -> tuple[float, dict[int, float]]:
    """Return the weight of most inputs along an axis, and the others by index."""
    if family.kind == Kind.R2R:
        forward = family.direction == Direction.FORWARD
        first = family.r2r in (R2r.DCT1, R2r.DCT3 if forward else R2r.DCT2)
        last = family.r2r in (R2r.DCT1, R2r.DST3 if forward else R2r.DST2)
        return 1, {} if family.orthogonalize else {i: 0.5 for i, is_halved in ((0, first), (n - 1, last)) if is_halved}
    if family.kind == Kind.C2R and is_last:
        return 2, {0: 1, n // 2: 1} if n % 2 == 0 else {0: 1}
    # The highest of an even number of low modes stands for two frequencies, and each gets half of it.
    return 1, {modes // 2: 0.5} if Spectral(family).reads_modes and modes < n and modes % 2 == 0 else {}


def weights_of(request: TransformRequest) -> tuple[Weights, ...]:
    if not request.adjoint:
        return ()
    opposite, weights = request.family, []
    for index, (n, modes) in enumerate(zip(request.n, request.modes or request.n, strict=True)):
        for after, family, power in (False, opposite, -1), (True, _opposite(opposite), 1):
            most, others = _input_weights(family, n, modes, index == len(request.n) - 1)
            if others:
                weights.append(Weights(after, index, most**power, tuple((i, w**power) for i, w in others.items())))
    return tuple(weights)


def as_scipys(request: TransformRequest) -> tuple[Family, Request]:
    """The transform that runs, but for its weights and modes."""
    norm = _ADJOINT_NORMS[request.norm] if request.adjoint else request.norm
    return request.family, (request.n, request.dim, norm)


def _translated(request: TransformRequest) -> tuple[Operation, object]:
    (family, plain), weights = as_scipys(request), weights_of(request)
    if request.modes or request.places or weights:
        return Spectral(family), Options(plain, False, False, request.modes, request.places, weights)
    return family, plain


class _Transform:
    """Takes the fields of a TransformRequest as a plain tuple, which every call makes."""

    def result(self, request: tuple[Any, ...], operands: list[View]) -> tuple[tuple[int, ...], str]:
        operation, arguments = _translated(TransformRequest(*request))
        return operation.result(arguments, operands)

    def plan(self, request: tuple[Any, ...], operands: list[View], out: View, _: bool, context: Context) -> Node:
        operation, arguments = _translated(TransformRequest(*request))
        return operation.plan(arguments, operands, out, False, context)


TRANSFORM = _Transform()
