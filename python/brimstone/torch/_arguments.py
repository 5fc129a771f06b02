"""PyTorch's rules for arguments and result types, and its exception types for breaking them.

torch.compile traces this code, and sizes may be symbolic, so each comparison of one becomes a guard.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.overrides import handle_torch_function, has_torch_function_unary

Integers: TypeAlias = int | Sequence[int] | None

# PyTorch has no complex bfloat16.
_COMPLEX = {torch.float16: torch.complex32, torch.float64: torch.complex128}
_REAL = {torch.complex32: torch.float16, torch.complex64: torch.float32, torch.complex128: torch.float64}
_WIDE = {torch.float16: torch.float32, torch.bfloat16: torch.float32, torch.complex32: torch.complex64}


class DtypeError(TypeError, NotImplementedError):
    """Versions of PyTorch raise either of these for a wrong dtype, or the RuntimeError that the second is."""


def complex_dtype(dtype: torch.dtype) -> torch.dtype:
    return dtype if dtype.is_complex else _COMPLEX.get(dtype, torch.complex64)


def real_dtype(dtype: torch.dtype) -> torch.dtype:
    return _REAL.get(dtype, dtype)


def wide_dtype(dtype: torch.dtype) -> torch.dtype:
    return _WIDE.get(dtype, dtype)


def result_dtype(x: Tensor, other: Tensor | None = None) -> torch.dtype:
    """The floating type of a result, real or complex as the tensors are. Autocast keeps it from being narrow."""
    dtype = x.dtype if other is None else torch.promote_types(x.dtype, other.dtype)
    if dtype in _WIDE:
        return _WIDE[dtype] if not x.is_meta and torch.is_autocast_enabled(x.device.type) else dtype
    if dtype is torch.float32 or dtype is torch.float64 or dtype.is_complex:
        return dtype
    if dtype.is_floating_point:
        raise DtypeError(f"Unsupported dtype {dtype}")
    return torch.get_default_dtype()


def without_tensor(function: Callable[..., Tensor], x: object, *arguments: Any) -> Tensor:
    """Finish a call whose first argument is no tensor. It may be a proxy, for which torch.fx records the call."""
    if has_torch_function_unary(x):
        return handle_torch_function(function, (x,), x, *arguments)
    raise TypeError(f"the input must be a Tensor, not {type(x).__name__}")


def integer(value: Any, name: str) -> int:
    if isinstance(value, int | torch.SymInt) and not isinstance(value, bool):
        return value
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    return operator.index(value)


def integers(values: Any, name: str) -> list[int]:
    return [integer(value, name) for value in (values if isinstance(values, Iterable) else [values])]


def from_the_end(dim: int, ndim: int) -> int:
    if not -ndim <= dim < ndim:
        raise IndexError(f"Dimension out of range: got {dim} for a tensor of {ndim} dimensions")
    return dim if dim < 0 else dim - ndim


def distinct_dims(dims: Any, ndim: int, name: str) -> list[int]:
    """Count them from the end."""
    resolved = [from_the_end(dim, ndim) for dim in integers(dims, name)]
    if len(set(resolved)) < len(resolved):
        raise RuntimeError(f"{name} is {dims}, but dims must be unique")
    return resolved
