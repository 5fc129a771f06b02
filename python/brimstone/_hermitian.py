"""Completing the spectrum of real input from the half that a real transform gives: X[-k] is the conjugate of X[k]."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from . import _native
from ._arrays import Array
from ._descriptor import PRECISIONS
from ._nodes import Context, Node
from ._view import View

# An axis with fewer indices is not the innermost loop, where starting the loop would cost more than a wider stride.
_SHORT_LOOP = 4


class _Run(NamedTuple):
    """Indices along one axis, and those whose conjugates they take."""

    targets: range
    sources: range


# Runs for each axis of the array. The region holds every combination of their indices.
_Region: TypeAlias = list[list[_Run]]


def _same(indices: range) -> _Run:
    return _Run(indices, indices)


def _negated(n: int, first: int) -> _Run:
    """Bins from `first` up."""
    return _Run(range(first, n), range(n - first, 0, -1))


def _regions(shape: Sequence[int], axes: Sequence[int]) -> list[_Region]:
    """Cover one bin of each conjugate pair.

    The first region is the upper half of the last of `axes`. The real transform gave both bins of the pairs in that
    axis's planes 0 and n/2, but they agree only to rounding, so each later region is half of what is left of those.
    """
    runs = [[_same(range(n))] for n in shape]
    for axis in axes:
        if shape[axis] > 2:
            runs[axis] = [_same(range(1)), _negated(shape[axis], 1)]
    regions = []
    for axis in reversed(axes):
        n = shape[axis]
        if n > 2:
            regions.append([*runs[:axis], [_negated(n, n // 2 + 1)], *runs[axis + 1 :]])
            runs[axis] = [_same(range(1) if n % 2 else range(0, n, n // 2))]
    return regions


def _native_copy(regions: list[_Region], out: View) -> _native.ConjugateCopy:
    def loops(region: _Region) -> list[list[tuple[int, ...]]]:
        order = sorted(range(len(region)), key=lambda axis: -abs(out.strides[axis]))
        innermost = max(reversed(order), key=lambda axis: min(len(region[axis][-1].targets), _SHORT_LOOP))
        order.sort(key=lambda axis: axis == innermost)
        return [[in_elements(run, out.strides[axis]) for run in region[axis]] for axis in order]

    def in_elements(run: _Run, stride: int) -> tuple[int, ...]:
        return len(run.targets), *(stride * index for indices in run for index in (indices.start, indices.step))

    return _native.ConjugateCopy(PRECISIONS[out.dtype], list(map(loops, regions)))


def _blocks(regions: list[_Region]) -> list[tuple[tuple[slice, ...], tuple[slice, ...], tuple[int, ...]]]:
    """Return slices of targets and of sources, and the axes to flip the sources along."""

    def rising(indices: range) -> slice:  # PyTorch has no negative strides
        return slice(min(indices[0], indices[-1]), max(indices[0], indices[-1]) + 1, abs(indices.step))

    return [
        (
            tuple(rising(run.targets) for run in block),
            tuple(rising(run.sources) for run in block),
            tuple(axis for axis, run in enumerate(block) if run.sources.step < 0),
        )
        for region in regions
        for block in itertools.product(*region)
    ]


def with_conjugate_half(context: Context, real_transform: Node, axes: Sequence[int], out: View) -> Node:
    """Follow a transform over `axes`, which halves the last of them, with filling the rest of `out`."""
    out.check_distinct("out")
    regions, transform = _regions(out.shape, axes), real_transform.run
    if out.device == "cpu":
        copy, address = _native_copy(regions, out).execute, context.library.address

        def run(spectrum: Array, x: Array) -> None:
            transform(spectrum, x)
            copy(address(spectrum))
    else:
        blocks, flip = _blocks(regions), context.library.module.flip

        def run(spectrum: Array, x: Array) -> None:
            transform(spectrum, x)
            for targets, sources, flipped in blocks:
                spectrum[targets] = flip(spectrum[sources], flipped).conj()

    return real_transform._replace(run=run)
