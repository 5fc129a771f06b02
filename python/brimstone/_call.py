"""The path of every call: from an operation, its arguments and its arrays to a cached plan, and running that."""

import functools
import sys
from collections.abc import Hashable
from typing import Any, Protocol, SupportsIndex, TypeAlias, cast

import numpy as np

from ._arrays import NUMPY, Library, ViewKey, copy_of, library_of, retry_for_memory
from ._cache import CallPlan, PlanCache
from ._devices import open_device
from ._dtypes import FLOATING_DTYPES, NARROW_DTYPES, DType, is_complex, name_of
from ._dynamo import DYNAMO, is_compiling, uncompiled
from ._lines import plan_line
from ._nodes import Context, Node
from ._planner import Family
from ._request import Request
from ._threads import threads_for
from ._view import View

# About what a plan's key and Python objects take.
_ENTRY_BYTES = 2560


class Operation(Hashable, Protocol):
    """A function of arrays, such as rfft. `arguments` holds its other arguments, and hashes."""

    def result(self, arguments: Any, operands: list[View], /) -> tuple[tuple[int, ...], str]:
        """Check the call, and return the shape and the usual dtype of its result."""

    def plan(self, arguments: Any, operands: list[View], out: View, in_place: bool, context: Context, /) -> Node:
        """`out` may be of any floating dtype. `in_place` says that it starts at the address of the first operand."""


# All that a plan depends on: the operation, its arguments, the threads, the library, the operands, the dtype that was
# asked for, `out` if there is one, and whether that is in place.
Key: TypeAlias = tuple[Operation, Hashable, int, Library[Any], tuple[ViewKey, ...], DType, ViewKey | None, bool]


def call(
    cache: PlanCache,
    operation: Operation,
    arguments: Hashable,
    workers: SupportsIndex | None,
    dtype: DType,
    out: Any,
    x: Any,
    others: tuple[Any, ...] = (),
    checked: bool = True,
) -> Any:
    """Apply `operation` to `x` and any other operands, and return `out` or a new array.

    Without `checked`, the caller has made sure that the operands are no more than their memory.
    """
    if DYNAMO in sys.modules and is_compiling():
        return uncompiled(call)(cache, operation, arguments, workers, dtype, out, x, others, checked)
    library = library_of(x)
    if checked:
        x = library.readable(x)
    keys: tuple[ViewKey, ...] = (library.key(x),)
    if others:
        others = tuple(map(library.readable, others)) if checked else others
        keys += tuple(map(library.key, others))
    threads = threads_for(workers)
    if out is None:
        plan = cache._get((operation, arguments, threads, library, keys, dtype, None, False), make_plan)
        target = out = plan.allocate()
    elif library_of(out) is library:
        target = library.writable(out, "out")
        address = library.address(target)
        in_place = address == library.address(x)
        key = operation, arguments, threads, library, keys, dtype, library.key(target), in_place
        plan = cache._get(key, make_plan)
        for index, overlaps in plan.overlaps:
            if address - library.address((x, *others)[index]) in overlaps:
                x, *copies = map(copy_of, (x, *others))
                return call(cache, operation, arguments, workers, dtype, out, x, tuple(copies))
    else:
        raise TypeError(f"out must be a {library.module.__name__} array, like x")
    if others:
        plan.run(target, x, *others)
    else:
        plan.run(target, x)
    return out


def make_plan(key: Key) -> CallPlan:
    operation, arguments, threads, library, operand_keys, asked_dtype, out_key, _ = key
    if library is NUMPY and type(operation) is Family and asked_dtype is None and out_key is None:
        context = Context(library, open_device("cpu", threads))
        if line := plan_line(operation, cast("Request", arguments), operand_keys[0], context):
            node, length, result_dtype = line
            allocate = functools.partial(np.empty, length, result_dtype)
            return CallPlan(key, node.run, allocate, (), (length,), node, _ENTRY_BYTES + node.leaves[0].memory_bytes)
    return _general_plan(key)


def _general_plan(key: Key) -> CallPlan:
    operation, arguments, threads, library, operand_keys, asked_dtype, out_key, in_place = key
    operands = list(map(library.view, operand_keys))
    device = operands[0].device
    for other in operands:
        if other.device != device:
            raise ValueError(f"the arrays are on {device} and on {other.device}, but must be on one device")
    shape, dtype = operation.result(arguments, operands)
    given = None if out_key is None else library.view(out_key)
    if asked_dtype is not None:
        dtype = _other_dtype(dtype, name_of(asked_dtype), "dtype is")
    elif given and given.dtype in NARROW_DTYPES:
        dtype = _other_dtype(dtype, given.dtype, "out is of")
    if given:
        _check_out(given, shape, dtype, device)
    out = given or View.packed(shape, dtype, device)
    context = Context(library, retry_for_memory(device, open_device, device, threads))
    node = retry_for_memory(device, operation.plan, arguments, operands, out, in_place, context)
    may_overlap = given is not None and not node.may_alias
    overlaps = [(index, x.distances_that_meet(out)) for index, x in enumerate(operands)] if may_overlap else ()
    memory_bytes = _ENTRY_BYTES + sum([leaf.memory_bytes for leaf in node.leaves])
    allocate = library.allocator(shape, dtype, device)
    return CallPlan(key, library.on_device(node.run), allocate, overlaps, shape, node, memory_bytes)


def _other_dtype(usual: str, asked: str, subject: str) -> str:
    """Check that the result may have another dtype than its usual one, and return that."""
    if asked not in FLOATING_DTYPES or is_complex(asked) != is_complex(usual):
        choices = ", ".join(dtype for dtype in FLOATING_DTYPES if is_complex(dtype) == is_complex(usual))
        raise TypeError(f"{subject} {asked}, but the result must be of one of {choices}")
    return asked


def _check_out(out: View, shape: tuple[int, ...], dtype: str, device: str) -> None:
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if out.dtype != dtype:
        raise TypeError(f"out is of {out.dtype}, but the result is of {dtype}")
    if out.device != device:
        raise ValueError(f"out is on {out.device}, but x is on {device}")
    out.check_writable("out")
