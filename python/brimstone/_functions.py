"""The transforms of brimstone.fft differ only in their family and in how axes are named."""

from collections.abc import Callable
from typing import Any, Protocol, SupportsIndex, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, DeviceArrayT
from ._cache import plan_cache
from ._call import call
from ._dtypes import DType
from ._planner import FUNCTIONS, of_type
from ._request import Integers, Norm, many_axes_request, one_axis_request
from ._spectral import Centered, Factors, Spectral, call_with

_DOCUMENTATION = """Compute what scipy.fft.{name} does, on a NumPy, PyTorch or CuPy array.

The result has the type and device of `x`, and on a GPU it is queued on that library's current stream.
`x` is never overwritten, unless it is also `out`. `workers` defaults to get_workers().
`dtype` gives the result another floating type than SciPy's, such as float16.
`out` takes the result. It has exactly the result's shape, and its dtype or one of half precision.

These are done as the transform loads and stores:
`centered` is True for fftshift({name}(ifftshift(x))), or "input" or "output" for one shift. A halved axis stays.
`before` multiplies `x` and `after` the result. Each is an array that broadcasts, or a tuple with a vector or None for
each transformed axis.
`modes` is, for each axis, a length m whose spectrum stands for the whole: only the m lowest frequencies are written
by a forward transform, or read by an inverse one.
"""
_NO_PLANS = "plan= is reserved by scipy.fft; make a brimstone.Plan and call it instead"


# fmt: off
class OneAxis(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: DeviceArrayT | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: NDArray[Any] | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> NDArray[Any]: ...


class ManyAxes(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, s: Integers = None, axes: Integers = ..., norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: DeviceArrayT | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, s: Integers = None, axes: Integers = ..., norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: NDArray[Any] | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> NDArray[Any]: ...


class OneAxisR2r(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, type: SupportsIndex = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: DeviceArrayT | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, type: SupportsIndex = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: NDArray[Any] | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> NDArray[Any]: ...


class ManyAxesR2r(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, type: SupportsIndex = 2, s: Integers = None, axes: Integers = None,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: DeviceArrayT | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, type: SupportsIndex = 2, s: Integers = None, axes: Integers = None,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: NDArray[Any] | None = None,
        centered: Centered = False, modes: Integers = None, before: Factors = None, after: Factors = None,
    ) -> NDArray[Any]: ...
# fmt: on


_Function = TypeVar("_Function", bound=Callable[..., Any])


def _publish(function: _Function, name: str) -> _Function:
    """Name it as help() and pickle will look for it."""
    function.__name__ = function.__qualname__ = name
    function.__module__ = "brimstone.fft"
    function.__doc__ = _DOCUMENTATION.format(name=name)
    return function


def one_axis(name: str) -> OneAxis:
    family, _ = FUNCTIONS[name]
    spectral = Spectral(family)

    def function(
        x: Array | ArrayLike,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        dtype: DType = None,
        out: Array | None = None,
        centered: Centered = False,
        modes: Integers = None,
        before: Factors = None,
        after: Factors = None,
    ) -> Any:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        request = one_axis_request(n, axis, norm)
        if centered or modes is not None or before is not None or after is not None:
            return call_with(plan_cache, spectral, request, workers, dtype, out, x, (centered, modes, before, after))
        return call(plan_cache, family, request, workers, dtype, out, x)

    return _publish(function, name)


def many_axes(name: str) -> ManyAxes:
    family, default_axes = FUNCTIONS[name]
    spectral = Spectral(family)

    def function(
        x: Array | ArrayLike,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        dtype: DType = None,
        out: Array | None = None,
        centered: Centered = False,
        modes: Integers = None,
        before: Factors = None,
        after: Factors = None,
    ) -> Any:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        request = many_axes_request(s, axes, norm)
        if centered or modes is not None or before is not None or after is not None:
            return call_with(plan_cache, spectral, request, workers, dtype, out, x, (centered, modes, before, after))
        return call(plan_cache, family, request, workers, dtype, out, x)

    return _publish(function, name)


def one_axis_r2r(name: str) -> OneAxisR2r:
    family, _ = FUNCTIONS[name]

    def function(
        x: Array | ArrayLike,
        type: SupportsIndex = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
        centered: Centered = False,
        modes: Integers = None,
        before: Factors = None,
        after: Factors = None,
    ) -> Any:
        request = one_axis_request(n, axis, norm)
        typed = of_type(family, type, orthogonalize)
        if centered or modes is not None or before is not None or after is not None:
            return call_with(
                plan_cache, Spectral(typed), request, workers, dtype, out, x, (centered, modes, before, after)
            )
        return call(plan_cache, typed, request, workers, dtype, out, x)

    return _publish(function, name)


def many_axes_r2r(name: str) -> ManyAxesR2r:
    family, _ = FUNCTIONS[name]

    def function(
        x: Array | ArrayLike,
        type: SupportsIndex = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
        centered: Centered = False,
        modes: Integers = None,
        before: Factors = None,
        after: Factors = None,
    ) -> Any:
        request = many_axes_request(s, axes, norm)
        typed = of_type(family, type, orthogonalize)
        if centered or modes is not None or before is not None or after is not None:
            return call_with(
                plan_cache, Spectral(typed), request, workers, dtype, out, x, (centered, modes, before, after)
            )
        return call(plan_cache, typed, request, workers, dtype, out, x)

    return _publish(function, name)
