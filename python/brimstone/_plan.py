"""Reusable plans."""

import sys
from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, DeviceArrayT, ViewKey, library_named, library_of
from ._cache import PlanCache
from ._call import Operation, call, make_plan
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._nodes import Context, Node
from ._planner import DEFAULT_AXES, FAMILIES
from ._request import Integers, Norm, Request, many_axes_request
from ._threads import threads_for
from ._view import View


def _describe(x: View) -> str:
    return f"{x.dtype} of shape {x.shape} on {x.device}"


class _Restricted:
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


# The family, the request, `workers`, and the library and key of `like`.
_State = tuple[str, Request, int | None, str, ViewKey]


class Plan:
    """One function of brimstone.fft, planned now for arrays with the shape, dtype and device of `like`.

    It does not depend on the plan cache, and any number of threads and streams may call it at once. A pickled or copied
    plan is planned again. `s` and `axes` also stand for the `n` and `axis` of the one-dimensional functions. str()
    describes the passes.
    """

    def __init__(
        self,
        function: str,
        like: Array | ArrayLike,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        workers: int | None = None,
    ) -> None:
        if DYNAMO in sys.modules and is_compiling():
            uncompiled(Plan.__init__)(self, function, like, s, axes, norm, workers)
            return
        family = function.rstrip("2n")
        form = function.removeprefix(family)
        if family not in FAMILIES or form not in DEFAULT_AXES:
            raise ValueError(f'function is {function!r}, but must name a transform of brimstone.fft, such as "rfft2"')
        request = many_axes_request(s, DEFAULT_AXES[form] if axes is None else axes, norm)
        library = library_of(like)
        self.__setstate__((family, request, workers, library.module.__name__, library.key(library.readable(like))))

    def __getstate__(self) -> _State:
        return self._state

    def __setstate__(self, state: _State) -> None:
        self._state = state
        family, self._request, self._workers, library_name, like = state
        library = library_named(library_name)
        self._operation = _Restricted(FAMILIES[family], library.view(like))
        self._plans = PlanCache(sys.maxsize)  # one for each set of strides, and each thread count
        key = self._operation, self._request, threads_for(self._workers), library, (like,), None, False
        self._first = self._plans._get(key, make_plan)

    @overload
    def __call__(self, x: DeviceArrayT, *, out: DeviceArrayT | None = None) -> DeviceArrayT: ...
    @overload
    def __call__(self, x: ArrayLike, *, out: NDArray[Any] | None = None) -> NDArray[Any]: ...
    def __call__(self, x: Array | ArrayLike, *, out: Array | None = None) -> Any:
        """Transform `x`. Strides that differ from those of `like` are planned for when they first appear."""
        return call(self._plans, self._operation, self._request, self._workers, out, x)

    def __str__(self) -> str:
        return "".join(leaf.description for leaf in self._first.leaves) or "nothing to transform"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._first.shape
