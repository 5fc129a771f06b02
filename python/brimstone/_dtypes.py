"""The dtypes that kernels read and write, by the names that all array libraries give them."""

import functools
from typing import Any, TypeAlias

import numpy as np

from ._native import Input, Precision, Storage

DType: TypeAlias = Any  # what NumPy takes for a dtype, or one of PyTorch's

# Kernels compute in these: for each precision, the real and the complex one.
_WIDE = {Precision.FLOAT: ("float32", "complex64"), Precision.DOUBLE: ("float64", "complex128")}
WIDE_DTYPES = (*_WIDE[Precision.FLOAT], *_WIDE[Precision.DOUBLE])

# They only load and store these, and compute in float.
NARROW_DTYPES = {
    "float16": Storage.HALF,
    "complex32": Storage.HALF,
    "bfloat16": Storage.BFLOAT16,
    "bcomplex32": Storage.BFLOAT16,
}

INTEGER_INPUTS = {member.name.lower(): member for member in Input if "INT" in member.name}

FLOATING_DTYPES = (*WIDE_DTYPES, *NARROW_DTYPES)
PARTS = {"complex128": "float64", "complex64": "float32", "complex32": "float16", "bcomplex32": "bfloat16"}


def name_of(dtype: DType) -> str:
    name = str(dtype).removeprefix("torch.")
    return name if name in FLOATING_DTYPES or name != str(dtype) else str(np.dtype(dtype).name)


def is_complex(dtype: str) -> bool:
    return "complex" in dtype


@functools.cache
def precision_for(dtype: str) -> Precision:
    """Promote as scipy.fft does."""
    if dtype in ("float96", "float128", "complex192", "complex256"):
        raise TypeError(f"{dtype} is not supported: convert it to double precision, or use scipy.fft")
    return Precision.FLOAT if dtype in (*_WIDE[Precision.FLOAT], *NARROW_DTYPES) else Precision.DOUBLE


def wide_dtype(precision: Precision, complex_numbers: bool) -> str:
    return _WIDE[precision][complex_numbers]


def promoted(dtype: str) -> str:
    return wide_dtype(precision_for(dtype), is_complex(dtype))


@functools.cache
def common_dtype(first: str, second: str) -> str:
    """Promote as NumPy does."""
    return first if first == second else str(np.result_type(widened(first), widened(second)).name)


def widened(dtype: str) -> str:
    """The dtype that kernels turn a narrow one into as they load it. Any other stays as it is."""
    return promoted(dtype) if dtype in NARROW_DTYPES else dtype


def storage_for(dtype: str) -> Storage:
    return NARROW_DTYPES.get(dtype, Storage.FLOATING)


@functools.cache
def input_for(dtype: str) -> Input:
    return INTEGER_INPUTS.get(dtype) or Input[storage_for(dtype).name]
