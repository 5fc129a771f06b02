"""Where an array's elements lie, whichever library holds them."""

import functools
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ._dtypes import PARTS


@functools.cache
def _itemsize(dtype: str) -> int:
    """Read from the dtype's name, which gives its bits in every library, but for bool."""
    return int(bits[0]) // 8 if (bits := re.search(r"(?<=[a-z])\d+", dtype)) else 1


class View(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    dtype: str
    device: str
    flaw: str = ""  # why kernels cannot use the memory as it is, to follow the array's name in a message

    @property
    def itemsize(self) -> int:
        return _itemsize(self.dtype)

    @classmethod
    def packed(cls, shape: Sequence[int], dtype: str, device: str) -> "View":
        return cls(tuple(shape), tuple([math.prod(shape[axis + 1 :]) for axis in range(len(shape))]), dtype, device)

    @classmethod
    def from_byte_strides(
        cls, shape: tuple[int, ...], strides: Sequence[int], dtype: str, itemsize: int, device: str, flaw: str = ""
    ) -> "View":
        if not has_whole_strides(shape, strides, itemsize):
            flaw = f"has strides of {strides} bytes, which are not whole elements"
        return cls(shape, tuple([stride // itemsize for stride in strides]), dtype, device, flaw)

    def resized(self, lengths: Mapping[int, int]) -> "View":
        """The same memory with other lengths along some axes."""
        shape = tuple([lengths.get(axis, length) for axis, length in enumerate(self.shape)])
        return self if shape == self.shape else View(shape, *self[1:])

    def cropped(self, lengths: Mapping[int, int]) -> "View":
        """The same with at most those lengths."""
        excess = {axis: n for axis, n in lengths.items() if n < self.shape[axis]}
        return self.resized(excess) if excess else self

    def parts(self) -> "View":
        """A complex array as real numbers, with the two parts along a new last axis."""
        return View((*self.shape, 2), (*(2 * stride for stride in self.strides), 1), PARTS[self.dtype], self.device)

    def flipped(self, axes: Sequence[int]) -> tuple[int, "View"]:
        """The same elements in reverse along some axes, and the offset in bytes of the one that is then first."""
        strides = tuple(-stride if axis in axes else stride for axis, stride in enumerate(self.strides))
        first = sum((self.shape[axis] - 1) * self.strides[axis] for axis in axes)
        return first * self.itemsize, self._replace(strides=strides)

    def byte_offsets(self, axes: Sequence[int]) -> list[int]:
        """The offset of each combination of indices along `axes`."""
        steps = [[i * self.strides[axis] * self.itemsize for i in range(self.shape[axis])] for axis in axes]
        return list(map(sum, itertools.product(*steps)))

    def distances_that_meet(self, other: "View") -> range:
        """The distances in bytes from this array to the other at which their spans meet."""
        own, others = self.span(), other.span()
        return range(own.start - others.stop + 1, own.stop - others.start) if own and others else range(0)

    def span(self) -> range:
        """The bytes from the lowest element to the end of the highest, as offsets from the first."""
        if 0 in self.shape:
            return range(0)
        ends = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        lowest, highest = sum(end for end in ends if end < 0), sum(end for end in ends if end > 0)
        return range(lowest * self.itemsize, (highest + 1) * self.itemsize)

    def sorted_axes(self) -> list[tuple[int, int]]:
        """The size of the stride and the length of each axis longer than 1, by rising stride; none if it is empty."""
        if 0 in self.shape:
            return []
        return sorted([(abs(stride), n) for stride, n in zip(self.strides, self.shape, strict=True) if n > 1])

    def may_overlap_itself(self) -> bool:
        reach = 0
        for stride, length in self.sorted_axes():
            if stride <= reach:
                return True
            reach += stride * (length - 1)
        return False

    def check_distinct(self, name: str) -> None:
        if self.may_overlap_itself():
            raise ValueError(f"the strides of {name}, {self.strides} elements, may let its elements overlap")

    def check_writable(self, name: str) -> None:
        if self.flaw:
            raise ValueError(f"{name} {self.flaw}, so it cannot be written")


def has_whole_strides(shape: Sequence[int], byte_strides: Sequence[int], itemsize: int) -> bool:
    if math.gcd(*byte_strides) % itemsize == 0:  # the usual case, and quick
        return True
    return not any(stride % itemsize for length, stride in zip(shape, byte_strides, strict=True) if length > 1)
