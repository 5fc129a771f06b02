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

_DOCUMENTATION = """Compute what scipy.fft.{name} does, on a NumPy, PyTorch or CuPy array.

The result has the type and device of `x`, and on a GPU it is queued on that library's current stream.
`x` is never overwritten, unless it is also `out`. `workers` defaults to get_workers().
`dtype` gives the result another floating type than SciPy's, such as float16.
`out` takes the result. It has exactly the result's shape, and its dtype or one of half precision.
"""
_NO_PLANS = "plan= is reserved by scipy.fft; make a brimstone.Plan and call it instead"


# fmt: off
class OneAxis(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: DeviceArrayT | None = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]: ...


class ManyAxes(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, s: Integers = None, axes: Integers = ..., norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: DeviceArrayT | None = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, s: Integers = None, axes: Integers = ..., norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: None = None, dtype: DType = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]: ...


class OneAxisR2r(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, type: SupportsIndex = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: DeviceArrayT | None = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, type: SupportsIndex = 2, n: SupportsIndex | None = None, axis: SupportsIndex = -1,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: NDArray[Any] | None = None,
    ) -> NDArray[Any]: ...


class ManyAxesR2r(Protocol):
    @overload
    def __call__(
        self, x: DeviceArrayT, type: SupportsIndex = 2, s: Integers = None, axes: Integers = None,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: DeviceArrayT | None = None,
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, type: SupportsIndex = 2, s: Integers = None, axes: Integers = None,
        norm: Norm = None, overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        dtype: DType = None, out: NDArray[Any] | None = None,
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
    ) -> Any:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        return call(plan_cache, family, one_axis_request(n, axis, norm), workers, dtype, out, x)

    return _publish(function, name)


def many_axes(name: str) -> ManyAxes:
    family, default_axes = FUNCTIONS[name]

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
    ) -> Any:
        if plan is not None:
            raise NotImplementedError(_NO_PLANS)
        return call(plan_cache, family, many_axes_request(s, axes, norm), workers, dtype, out, x)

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
    ) -> Any:
        request = one_axis_request(n, axis, norm)
        return call(plan_cache, of_type(family, type, orthogonalize), request, workers, dtype, out, x)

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
    ) -> Any:
        request = many_axes_request(s, axes, norm)
        return call(plan_cache, of_type(family, type, orthogonalize), request, workers, dtype, out, x)

    return _publish(function, name)
