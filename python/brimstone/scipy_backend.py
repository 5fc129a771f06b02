"""A backend for scipy.fft: `with scipy.fft.set_backend(brimstone.scipy_backend): ...`.

It keeps SciPy's rules for threads and for `overwrite_x`. What Brimstone lacks is handed back to SciPy: Hankel
transforms, long double, more than 16 axes, tensors that are traced, and the arrays of other libraries.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._arrays import NUMPY, UnsupportedArrayError, library_of
from ._cache import plan_cache
from ._call import call
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._native import MAX_RANK, Kind
from ._planner import FUNCTIONS, Family, of_type
from ._request import Integers, Norm, Request, many_axes_request, one_axis_request, problem_of

__ua_domain__ = "numpy.scipy.fft"

_LONG_DOUBLES = np.dtypes.LongDoubleDType, np.dtypes.CLongDoubleDType

# For each kind, the dtypes whose result is of the same one.
_COMPLEX = np.dtype(np.complex64), np.dtype(np.complex128)
_KEPT_DTYPES = {Kind.C2C: _COMPLEX, Kind.R2R: (*_COMPLEX, np.dtype(np.float32), np.dtype(np.float64))}

# The family, the request, `overwrite_x` and `workers`.
_Arguments: TypeAlias = tuple[Family, Request, bool, Any]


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
    if not isinstance(x, np.ndarray) or x.dtype not in _KEPT_DTYPES.get(family.kind, ()):
        return False
    if request[0] is not None and any(x.shape[i] != n for i, n in problem_of(family, request, x.shape).n.items()):
        return False
    flags = x.flags
    if not flags.behaved or flags.forc:
        return flags.behaved
    view = NUMPY.view(NUMPY.key(x))
    return not view.flaw and not view.may_overlap_itself()


# These four take a function's family and default axes, and then SciPy's arguments.
# fmt: off
def _one_axis(
    family: Family, _: object, x: Any, n: Any = None, axis: Any = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: Any = None, *, plan: None = None,
) -> _Arguments:
    return family, one_axis_request(n, axis, norm), overwrite_x, workers


def _many_axes(
    family: Family, default_axes: Integers, x: Any, s: Integers = None, axes: Any = ..., norm: Norm = None,
    overwrite_x: bool = False, workers: Any = None, *, plan: None = None,
) -> _Arguments:
    return family, many_axes_request(s, default_axes if axes is ... else axes, norm), overwrite_x, workers


def _one_axis_r2r(
    family: Family, _: object, x: Any, type: Any = 2, n: Any = None, axis: Any = -1, norm: Norm = None,
    overwrite_x: bool = False, workers: Any = None, orthogonalize: bool | None = None,
) -> _Arguments:
    return of_type(family, type, orthogonalize), one_axis_request(n, axis, norm), overwrite_x, workers


def _many_axes_r2r(
    family: Family, _: object, x: Any, type: Any = 2, s: Integers = None, axes: Integers = None, norm: Norm = None,
    overwrite_x: bool = False, workers: Any = None, orthogonalize: bool | None = None,
) -> _Arguments:
    return of_type(family, type, orthogonalize), many_axes_request(s, axes, norm), overwrite_x, workers
# fmt: on


def _reader(family: Family, default_axes: Integers) -> Callable[..., _Arguments]:
    one, many = (_one_axis_r2r, _many_axes_r2r) if family.kind == Kind.R2R else (_one_axis, _many_axes)
    return functools.partial(one if isinstance(default_axes, int) else many, family, default_axes)


_READERS = {name: _reader(*function) for name, function in FUNCTIONS.items()}


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if DYNAMO in sys.modules and is_compiling():
        return uncompiled(__ua_function__)(method, args, kwargs)
    read_arguments = _READERS.get(method.__name__)
    if read_arguments is None or kwargs.get("plan") is not None:
        return NotImplemented
    # The choice rests on `x` alone, since SciPy must find an iterator among the other arguments unread.
    x = _array_to_serve(args[0] if args else kwargs["x"])
    if x is None:
        return NotImplemented
    family, request, overwrite_x, workers = read_arguments(*args, **kwargs)
    if workers is None:
        workers = sys.modules["scipy.fft"].get_workers()
    out = x if overwrite_x and _can_take_its_result(x, family, request) else None
    return call(plan_cache, family, request, workers, None, out, x)
