"""Reusable plans."""

import math
import sys
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import NUMPY, Array, DeviceArrayT, ViewKey, library_named, library_of
from ._cache import PlanCache
from ._call import Operation, call, make_plan
from ._dtypes import DType, name_of
from ._dynamo import DYNAMO, is_compiling, never_compiled
from ._native import SmallCall
from ._nodes import Context, Node
from ._planner import FUNCTIONS, of_type
from ._request import Integers, Norm, Request, many_axes_request
from ._spectral import Centered, Factors, Options, Spectral, call_with, options_of
from ._threads import threads_for
from ._view import View

# A call on at most this many elements is too short to gain from threads, or from letting go of the GIL.
_SMALL_ELEMENTS = 4096


def _describe(x: View) -> str:
    return f"{x.dtype} of shape {x.shape} on {x.device}"


class Restricted:
    """An operation that takes only arrays like one. Checking as it plans costs a call that is planned nothing."""

    def __init__(self, operation: Operation, like: View) -> None:
        self._operation = operation
        self._like = _describe(like)

    def result(self, arguments: Any, operands: list[View]) -> tuple[tuple[int, ...], str]:
        if _describe(operands[0]) != self._like:
            raise ValueError(f"the plan is for {self._like}, but x is {_describe(operands[0])}")
        return self._operation.result(arguments, operands)

    def plan(self, arguments: Any, operands: list[View], out: View, in_place: bool, context: Context) -> Node:
        return self._operation.plan(arguments, operands, out, in_place, context)


# The function, `type`, `orthogonalize`, the request, `workers`, `dtype`, the library, the keys of `like` and of the
# factors, and `centered`, `modes` and all that they amount to.
_Fused = tuple[Centered, Integers, Options] | None
_State = tuple[
    str, SupportsIndex | None, bool | None, Request, int | None, str | None, str, tuple[ViewKey, ...], _Fused
]


class Plan:
    """One function of brimstone.fft, planned now for arrays with the shape, dtype and device of `like`.

    It does not depend on the plan cache, and any number of threads and streams may call it at once. A pickled or copied
    plan is planned again. `s` and `axes` also stand for the `n` and `axis` of the one-dimensional functions. `type`
    (default 2) and `orthogonalize` are for DCTs and DSTs. `before` and `after` are examples, like `like`:
    each call passes its own. str() describes the passes.
    """

    @never_compiled
    def __init__(
        self,
        function: str,
        like: Array | ArrayLike,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        workers: int | None = None,
        *,
        type: SupportsIndex | None = None,
        orthogonalize: bool | None = None,
        dtype: DType = None,
        centered: Centered = False,
        modes: Integers = None,
        before: Factors = None,
        after: Factors = None,
    ) -> None:
        if function not in FUNCTIONS:
            raise ValueError(f'function is {function!r}, but must name a transform of brimstone.fft, such as "rfft2"')
        request = many_axes_request(s, FUNCTIONS[function][1] if axes is None else axes, norm)
        dtype = None if dtype is None else name_of(dtype)
        library = library_of(like)
        options, factors = options_of(request, centered, modes, before, after, like)
        keys = tuple(library.key(library.readable(array)) for array in (like, *factors))
        fused = (centered, options.modes, options) if centered or modes is not None or factors else None
        self.__setstate__(
            (function, type, orthogonalize, request, workers, dtype, library.module.__name__, keys, fused)
        )

    def __getstate__(self) -> _State:
        return self._state

    def __setstate__(self, state: _State) -> None:
        self._state = state
        function, type, orthogonalize, self._request, self._workers, self._dtype, library_name, keys, self._fused = (
            state
        )
        family, _ = FUNCTIONS[function]
        if type is not None or orthogonalize is not None:
            family = of_type(family, 2 if type is None else type, orthogonalize)
        library = library_named(library_name)
        like = library.view(keys[0])
        self._operation, self._spectral = Restricted(family, like), Restricted(Spectral(family), like)
        self._plans = PlanCache(sys.maxsize)  # one for each set of strides, and each thread count
        operation, arguments = (self._spectral, self._fused[2]) if self._fused else (self._operation, self._request)
        key = operation, arguments, threads_for(self._workers), library, keys, self._dtype, None, False
        self._first = self._plans._get(key, make_plan)
        self._small = self._small_call(like) if library is NUMPY and not self._fused else None

    def _call_fused(self, x: Array | ArrayLike, out: Array | None, before: Factors, after: Factors) -> Any:
        centered, modes, planned = self._fused or (False, None, None)
        for place in planned.places if planned else ():
            if (after if place.after else before) is None:
                raise TypeError(f"the plan was made with {place}, so each call passes its own")
        spectral = centered, modes, before, after
        return call_with(self._plans, self._spectral, self._request, self._workers, self._dtype, out, x, spectral)

    def _small_call(self, x: View) -> SmallCall | None:
        make, elements = self._first.node.small_call, max(math.prod(x.shape), math.prod(self.shape))
        if make is None or elements > _SMALL_ELEMENTS or x != View.packed(x.shape, x.dtype, x.device):
            return None
        return make(np.empty(x.shape, x.dtype), np.asarray(self._first.allocate()))

    @overload
    def __call__(
        self, x: DeviceArrayT, *, out: DeviceArrayT | None = None, before: Factors = None, after: Factors = None
    ) -> DeviceArrayT: ...
    @overload
    def __call__(
        self, x: ArrayLike, *, out: NDArray[Any] | None = None, before: Factors = None, after: Factors = None
    ) -> NDArray[Any]: ...
    def __call__(
        self, x: Array | ArrayLike, *, out: Array | None = None, before: Factors = None, after: Factors = None
    ) -> Any:
        """Transform `x`. Strides that differ from those of `like` are planned for when they first appear."""
        if self._fused or before is not None or after is not None:
            return self._call_fused(x, out, before, after)
        if self._small is not None and not (DYNAMO in sys.modules and is_compiling()):
            result = self._small.run(x, out)
            if result is not None:
                return result
        return call(self._plans, self._operation, self._request, self._workers, self._dtype, out, x)

    def __str__(self) -> str:
        return self._first.node.description

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._first.shape
