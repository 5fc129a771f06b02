"""Stand-ins for the transforms of numpy.fft, with NumPy's result types and memory order, on one thread.

A call that NumPy reads otherwise than SciPy, or that we cannot do, goes to NumPy's own code. So does a wrong one, to
get NumPy's error.
"""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import NUMPY, ViewKey
from ._cache import plan_cache
from ._call import call
from ._native import Kind
from ._planner import FUNCTIONS, Family
from ._report import count_call
from ._request import Integers, Norm, Request, many_axes_request, one_axis_request

# Not half precision, which NumPy's functions return or promote by rules of their own.
_SERVED_TYPES = "?" + np.typecodes["AllInteger"] + "fdFD"
_SEQUENCES = tuple, list, range, np.ndarray  # NumPy refuses a scalar, and must find an iterator unread

# Our passes take the axes in the order of their strides, and NumPy's in the same order for any layout. Over more axes
# than this, that changes the rounding by more than NumPy allows between layouts, so such arrays are put in C's order.
_MOST_REORDERED_AXES = 2


@functools.lru_cache(maxsize=64)
def _result_of(family: Family, request: Request, key: ViewKey) -> tuple[tuple[int, ...], str]:
    return family.result(request, [NUMPY.view(key)])


def _is_scattered(out: Any, a: NDArray[Any]) -> bool:
    return type(out) is np.ndarray and not out.flags.c_contiguous and not (out.flags.fnc and a.flags.fnc)


def _transform(family: Family, request: Request, a: NDArray[Any], out: Any) -> Any:
    if out is None and not a.flags.c_contiguous and a.ndim > 1:
        shape, dtype = _result_of(family, request, NUMPY.key(a))
        out = np.empty_like(a, dtype, shape=shape)
        axes = request[1]
        if isinstance(axes, tuple) and len(axes) > _MOST_REORDERED_AXES and not out.flags.c_contiguous:
            out[...] = _transform(family, request, np.ascontiguousarray(a), None)
            return out
    elif _is_scattered(out, a) and (out.shape, out.dtype.name) == _result_of(family, request, NUMPY.key(a)):
        out[...] = _transform(family, request, a, None)  # NumPy's bits do not depend on where the result lies
        return out
    return call(plan_cache, family, request, 1, None, out, a)


def _read_many_axes(family: Family, a: NDArray[Any], s: Any, axes: Any, norm: Norm) -> Request | None:
    if axes is None:
        if s is not None:  # deprecated
            return None
        axes = range(a.ndim)
    if not isinstance(axes, _SEQUENCES) or not (s is None or isinstance(s, _SEQUENCES)) or len(axes) == 0:
        return None
    if family.kind == Kind.C2R and s is None and a.shape[axes[-1]] == 1:  # no points to NumPy, and one to SciPy
        return None
    return many_axes_request(s, axes, norm)


def stand_in_for(original: Callable[..., Any]) -> Callable[..., Any]:
    name, numpys_own = original.__name__, inspect.unwrap(original)
    family, default_axes = FUNCTIONS[name]
    has_one_axis = isinstance(default_axes, int)

    def serve(a: Any, lengths: Any, axes: Any, norm: Norm, out: Any) -> Any:
        a, result = np.asarray(a), None
        try:
            if a.dtype.char in _SERVED_TYPES:
                request = (
                    one_axis_request(lengths, axes, norm)
                    if has_one_axis
                    else _read_many_axes(family, a, lengths, axes, norm)
                )
                result = request and _transform(family, request, a, out)
        except (ValueError, TypeError, IndexError):
            pass
        count_call("numpy.fft", name, a, served=result is not None)
        return numpys_own(a, lengths, axes, norm, out) if result is None else result

    def one_axis(a: Any, n: Any = None, axis: Any = -1, norm: Norm = None, out: Any = None) -> Any:
        return serve(a, n, axis, norm, out)

    def many_axes(a: Any, s: Integers = None, axes: Integers = default_axes, norm: Norm = None, out: Any = None) -> Any:
        return serve(a, s, axes, norm, out)

    def arrays_of_one_axis(a: Any, n: Any = None, axis: Any = None, norm: Any = None, out: Any = None) -> Any:
        return a, out

    def arrays_of_many_axes(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Any:
        return a, out

    # Dask, CuPy and Astropy's quantities override these functions, and know each by the object that is in numpy.fft.
    # So the stand-in must dispatch on __array_function__ itself.
    overridable = importlib.import_module("numpy._core.overrides").array_function_dispatch
    function, arrays_of = (one_axis, arrays_of_one_axis) if has_one_axis else (many_axes, arrays_of_many_axes)
    stand_in: Callable[..., Any] = overridable(arrays_of, "numpy.fft")(functools.wraps(numpys_own)(function))
    return stand_in
