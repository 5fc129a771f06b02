"""A short way to the plan for one packed NumPy line.

A program may transform each of many lengths only once, and the rules for any array then take as long as the library
does to plan and run a line of a thousand points. This gives the same plan as they do, and leaves all errors to them.
"""

import functools
from typing import Any

import numpy as np

from ._descriptor import Descriptor, Steps
from ._dtypes import WIDE_DTYPES, precision_for
from ._hermitian import with_conjugate_line
from ._native import MAX_LENGTH, Kind, Precision
from ._nodes import Context, Node, leaf
from ._planner import Family
from ._request import Request, scale_for


@functools.lru_cache(maxsize=64)
def _route(family: Family, dtype: np.dtype[Any]) -> tuple[Kind, Precision, np.dtype[Any]] | None:
    """The native kind, its precision and the result's dtype, if kernels read that dtype as it is."""
    kind = Kind.R2C if family.kind == Kind.C2C and dtype.kind == "f" else family.kind
    if (
        kind == Kind.R2R
        or dtype.name not in WIDE_DTYPES
        or not dtype.isnative
        or (kind == Kind.R2C) != (dtype.kind == "f")
    ):
        return None
    return kind, precision_for(dtype.name), np.dtype(family.result_dtype(dtype.name))


def plan_line(
    family: Family, request: Request, key: tuple[Any, ...], context: Context
) -> tuple[Node, int, np.dtype[Any]] | None:
    """Return the plan, and the length and dtype of its result; or None if the call is not so simple."""
    (lengths, axis, norm), (shape, strides, dtype, aligned) = request, key
    if axis not in (-1, 0) or strides != (dtype.itemsize,) or not aligned or not (route := _route(family, dtype)):
        return None
    [present], (kind, precision, result_dtype) = shape, route
    reads_bins = kind == Kind.C2R
    n = lengths[0] if lengths else 2 * (present - 1) if reads_bins else present
    if present < 2 or not 2 < n <= MAX_LENGTH:
        return None
    descriptor = Descriptor(kind, family.direction, precision, [n], scale=scale_for(norm, family, [n]))
    if present < (n // 2 + 1 if reads_bins else n):
        descriptor.steps = Steps(input_length=[present])
    node = leaf(context, descriptor)
    if kind != family.kind:
        return with_conjugate_line(context, node, n, result_dtype.itemsize), n, result_dtype
    return node, n if reads_bins or kind == Kind.C2C else n // 2 + 1, result_dtype
