"""The descriptors of brimstone.h, which documents each field."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._native import Direction, Input, Kind, Output, Precision

# The dtypes that kernels compute in.
REAL_DTYPES = {Precision.FLOAT: "float32", Precision.DOUBLE: "float64"}
COMPLEX_DTYPES = {Precision.FLOAT: "complex64", Precision.DOUBLE: "complex128"}
PRECISIONS = {dtype: precision for dtypes in (REAL_DTYPES, COMPLEX_DTYPES) for precision, dtype in dtypes.items()}


@dataclass
class Layout:
    in_stride: Sequence[int]
    out_stride: Sequence[int]
    batch: Sequence[int]
    batch_in_stride: Sequence[int]
    batch_out_stride: Sequence[int]


@dataclass
class Steps:
    input: Input = Input.FLOATING
    input_zero: float = 0.0
    input_length: Sequence[int] = ()
    hop: int = 0
    window: Sequence[float] = ()  # of the first axis
    spectrum: Sequence[complex] = ()
    output: Output = Output.VALUES
    centered: bool = False


@dataclass
class Descriptor:
    kind: Kind
    direction: Direction
    precision: Precision
    n: Sequence[int]
    batch: int = 0
    scale: float = 1.0
    in_place: bool = False
    split_input: bool = False
    layout: Layout | None = None
    steps: Steps | None = None
