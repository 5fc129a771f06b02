"""Reusable plans."""

import sys

from ._cache import PlanCache
from ._libraries import Array, library_of
from ._request import DEFAULT_AXES, FAMILIES, Integers, Norm, many_axes_request
from ._transform import recipe_for, transform


class Plan:
    """One function of brimstone.fft, planned now for arrays with the shape, dtype and device of `like`.

    It does not depend on the plan cache, and any number of threads and streams may call it at once.
    `s` and `axes` also stand for the `n` and `axis` of the one-dimensional functions. str() describes the passes.
    """

    def __init__(
        self,
        function: str,
        like: Array,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        workers: int | None = None,
    ) -> None:
        family = function.rstrip("2n")
        form = function.removeprefix(family)
        if family not in FAMILIES or form not in DEFAULT_AXES:
            raise ValueError(f'function is {function!r}, but must name a transform of brimstone.fft, such as "rfft2"')
        axes = DEFAULT_AXES[form] if axes is None else axes
        self._request = many_axes_request(FAMILIES[family], s, axes, norm, workers)
        # One entry for each set of strides. None is dropped, since a CUDA graph may have captured it.
        self._recipes = PlanCache(sys.maxsize)
        library = library_of(like)
        like = library.readable(like)
        self._like = self._signature(like)
        self._first = recipe_for(self._recipes, self._request, library, like)

    def __call__(self, x: Array, *, out: Array = None) -> Array:
        """Transform `x`. Strides that differ from those of `like` are planned for when they first appear."""
        if self._signature(x) != self._like:
            raise ValueError(f"the plan is for {self._like}, but x is {self._signature(x)}")
        return transform(self._recipes, self._request, x, out)

    def __str__(self) -> str:
        return self._first.transform.description if self._first.transform else "nothing to transform"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._first.out_shape

    @staticmethod
    def _signature(x: Array) -> tuple[object, ...]:
        x = library_of(x).readable(x)
        return tuple(x.shape), x.dtype, getattr(x, "device", "cpu")
