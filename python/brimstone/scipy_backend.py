"""A backend for scipy.fft: `with scipy.fft.set_backend(brimstone.scipy_backend): ...`.

It keeps SciPy's rules for threads and for `overwrite_x`. What Brimstone lacks is handed back to SciPy: DCTs, DSTs,
Hankel transforms, long double, more than 16 axes, tensors that are traced, and the arrays of other libraries.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import NUMPY, UnsupportedArrayError, library_of
from ._cache import plan_cache
from ._call import call
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._native import MAX_RANK, Kind
from ._planner import DEFAULT_AXES, FAMILIES, Family
from ._request import Integers, Norm, Request, many_axes_request, one_axis_request, problem_of

__ua_domain__ = "numpy.scipy.fft"

_LONG_DOUBLES = np.dtypes.LongDoubleDType, np.dtypes.CLongDoubleDType
_NATIVE_COMPLEX = np.dtype(np.complex64), np.dtype(np.complex128)


def _array_to_serve(x: Any) -> Any:
    """Return `x` as an array, or None to hand the call back."""
    if type(x) is not np.ndarray:
        library = library_of(x)
        has_a_library = hasattr(x, "__array_namespace__") or hasattr(x, "__array_function__")
        if has_a_library and library is NUMPY and not isinstance(x, np.ndarray):
            return None
        try:
            x = library.readable(x)
        except UnsupportedArrayError:
            return None
    return None if x.ndim > MAX_RANK or type(x.dtype) in _LONG_DOUBLES else x


def _can_take_its_result(x: Any, family: Family, request: Request) -> bool:
    if family.kind != Kind.C2C or not isinstance(x, np.ndarray) or x.dtype not in _NATIVE_COMPLEX:
        return False
    if request[0] is not None and any(x.shape[i] != n for i, n in problem_of(*family, request, x.shape).n.items()):
        return False
    flags = x.flags
    if not flags.behaved or flags.forc:
        return flags.behaved
    view = NUMPY.view(NUMPY.key(x))
    return not view.flaw and not view.may_overlap_itself()


def _one_axis(
    x: Any, n: Any = None, axis: Any = -1, norm: Norm = None, overwrite_x: bool = False, workers: Any = None, **_: None
) -> tuple[Request, bool, Any]:
    return one_axis_request(n, axis, norm), overwrite_x, workers


def _many_axes(
    default_axes: Integers,
    x: Any,
    s: Integers = None,
    axes: Any = ...,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: Any = None,
    **_: None,
) -> tuple[Request, bool, Any]:
    return many_axes_request(s, default_axes if axes is ... else axes, norm), overwrite_x, workers


# For each of SciPy's functions, its family and what reads its arguments.
_SERVED: dict[str, tuple[Family, Callable[..., tuple[Request, bool, Any]]]] = {
    name + form: (family, functools.partial(_many_axes, axes) if form else _one_axis)
    for name, family in FAMILIES.items()
    for form, axes in DEFAULT_AXES.items()
}


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if DYNAMO in sys.modules and is_compiling():
        return uncompiled(__ua_function__)(method, args, kwargs)
    served = _SERVED.get(method.__name__)
    if served is None or kwargs.get("plan") is not None:
        return NotImplemented
    # The choice rests on `x` alone, since SciPy must find an iterator among the other arguments unread.
    x = _array_to_serve(args[0] if args else kwargs["x"])
    if x is None:
        return NotImplemented
    family, read_arguments = served
    request, overwrite_x, workers = read_arguments(*args, **kwargs)
    if workers is None:
        workers = sys.modules["scipy.fft"].get_workers()
    out = x if overwrite_x and _can_take_its_result(x, family, request) else None
    return call(plan_cache, family, request, workers, out, x)
