"""The eighteen transforms of brimstone.fft differ only in their family and in how axes are named."""

from collections.abc import Callable
from typing import Any, Protocol, SupportsIndex, TypeVar

from ._cache import plan_cache
from ._libraries import Array
from ._request import DEFAULT_AXES, FAMILIES, Integers, Norm, many_axes_request, one_axis_request
from ._transform import transform

_DOCUMENTATION = """Compute what scipy.fft.{name} does, on a NumPy, PyTorch or CuPy array.

The result has the type and device of `x`, and on a GPU it is queued on that library's current stream.
`x` is never overwritten, unless it is also `out`. `workers` defaults to every processor that the process may use.
`out` takes the result, and must have exactly its shape and dtype.
"""
_NO_PLANS = "plan= is reserved by scipy.fft; make a brimstone.Plan and call it instead"


class OneAxis(Protocol):
    def __call__(
        self,
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array: ...


class ManyAxes(Protocol):
    def __call__(
        self,
        x: Array,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array: ...


_Function = TypeVar("_Function", bound=Callable[..., Any])


def _publish(function: _Function, name: str) -> _Function:
    """Name it as help() and pickle will look for it."""
    function.__name__ = function.__qualname__ = name
    function.__module__ = "brimstone.fft"
    function.__doc__ = _DOCUMENTATION.format(name=name)
    return function


def one_axis(name: str) -> OneAxis:
    family = FAMILIES[name]

    def function(
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        return transform(plan_cache, one_axis_request(family, n, axis, norm, workers), x, out)

    return _publish(function, name)


def many_axes(name: str) -> ManyAxes:
    family = FAMILIES[name[:-1]]
    default_axes = DEFAULT_AXES[name[-1]]

    def function(
        x: Array,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        return transform(plan_cache, many_axes_request(family, s, axes, norm, workers), x, out)

    return _publish(function, name)
