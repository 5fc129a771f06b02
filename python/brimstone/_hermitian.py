"""Completing the spectrum of real input from the half that a real transform gives: X[-k] is the conjugate of X[k]."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from . import _native
from ._arrays import Array
from ._descriptor import Descriptor, Layout, Steps
from ._dtypes import input_for, precision_for, storage_for
from ._native import MAX_RANK, Direction, Kind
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
    """On the CPU a plain loop is up to several times quicker than the plans below."""

    def loops(region: _Region) -> list[list[tuple[int, ...]]]:
        order = sorted(range(len(region)), key=lambda axis: -abs(out.strides[axis]))
        innermost = max(reversed(order), key=lambda axis: min(len(region[axis][-1].targets), _SHORT_LOOP))
        order.sort(key=lambda axis: axis == innermost)
        return [[in_elements(run, out.strides[axis]) for run in region[axis]] for axis in order]

    def in_elements(run: _Run, stride: int) -> tuple[int, ...]:
        return len(run.targets), *(stride * index for indices in run for index in (indices.start, indices.step))

    return _native.ConjugateCopy(out.itemsize, list(map(loops, regions)))


def _launches(context: Context, block: Sequence[_Run], out: View) -> list[tuple[_native.Plan, int, int]]:
    """Plan a conjugating copy of one run from each axis. Return plans, with their input and output offsets in bytes.

    A transform of one point is a copy. Reading the two parts of z swapped gives i times its conjugate, so a factor of
    -i leaves the conjugate. That is exact for finite numbers; an infinite part makes the other one NaN.
    """

    def part(indices: Sequence[range]) -> tuple[int, View]:
        first = sum(along.start * stride for along, stride in zip(indices, out.strides, strict=True))
        strides = tuple(along.step * stride for along, stride in zip(indices, out.strides, strict=True))
        return first * out.itemsize, out._replace(shape=tuple(map(len, indices)), strides=strides)

    (first_target, targets), (first_source, sources) = map(part, zip(*block, strict=True))
    axes = [axis for axis, length in enumerate(targets.shape) if length > 1]
    looped, batch = axes[:-MAX_RANK], axes[-MAX_RANK:]
    layout = Layout(
        in_stride=[1],
        out_stride=[1],
        batch=[targets.shape[axis] for axis in batch],
        batch_in_stride=[2 * sources.strides[axis] for axis in batch],  # in real numbers
        batch_out_stride=[targets.strides[axis] for axis in batch],
    )
    copy = Descriptor(Kind.C2C, Direction.FORWARD, precision_for(out.dtype), [1], split_input=True, layout=layout)
    copy.steps = Steps(input=input_for(out.dtype), spectrum=[-1j], storage=storage_for(out.dtype))
    plan = _native.Plan(context.device, copy)
    offsets = zip(sources.byte_offsets(looped), targets.byte_offsets(looped), strict=True)
    return [(plan, first_source + source, first_target + target) for source, target in offsets]


def _followed_by(context: Context, real_transform: Node, conjugate_copy: _native.ConjugateCopy) -> Node:
    transform, leaves, may_alias, small_call = real_transform
    address, copy = context.library.address, conjugate_copy.execute

    def run(spectrum: Array, x: Array) -> None:
        transform(spectrum, x)
        copy(address(spectrum))

    return Node(run, leaves, may_alias, small_call and functools.partial(small_call, afterwards=conjugate_copy))


def with_conjugate_line(context: Context, real_transform: Node, n: int, itemsize: int) -> Node:
    """with_conjugate_half() for a packed line of more than two points on the CPU."""
    upper = (n - 1) // 2
    return _followed_by(
        context, real_transform, _native.ConjugateCopy(itemsize, [[[(upper, n - upper, 1, upper, -1)]]])
    )


def with_conjugate_half(context: Context, real_transform: Node, axes: Sequence[int], out: View) -> Node:
    """Follow a transform over `axes`, which halves the last of them, with filling the rest of `out`."""
    out.check_distinct("out")
    regions, transform = _regions(out.shape, axes), real_transform.run
    if out.device == "cpu":
        return _followed_by(context, real_transform, _native_copy(regions, out))
    address, current_stream = context.library.address, context.library.stream
    blocks = (block for region in regions for block in itertools.product(*region))
    launches = [launch for block in blocks for launch in _launches(context, block, out)]
    part_bytes = out.itemsize // 2

    def run_on_gpu(spectrum: Array, x: Array) -> None:
        transform(spectrum, x)
        origin, stream = address(spectrum), current_stream(spectrum)
        for plan, source, target in launches:
            plan.execute_split(origin + source + part_bytes, origin + source, origin + target, stream)

    copies = dict.fromkeys(plan for plan, _, _ in launches)
    return Node(run_on_gpu, (*real_transform.leaves, *copies))
