"""The descriptors and constants of brimstone.h, which documents each field."""

from collections.abc import Sequence
from dataclasses import dataclass

C2C, R2C, C2R = 0, 1, 2
FORWARD, INVERSE = -1, 1
REAL_BY_REAL, COMPLEX_BY_REAL, COMPLEX_BY_COMPLEX = 0, 1, 2
INTEGER_INPUTS = {"int8": 1, "uint8": 2, "int16": 3, "uint16": 4, "int32": 5}
OUTPUTS = {"complex": 0, "power": 1, "decibels": 2}
FOLDS = {None: 0, "mean": 1, "max": 2}
MAX_LENGTH = 1 << 36


@dataclass
class Layout:
    in_stride: Sequence[int]
    out_stride: Sequence[int]
    batch: Sequence[int]
    batch_in_stride: Sequence[int]
    batch_out_stride: Sequence[int]


@dataclass
class Steps:
    input: int = 0
    input_zero: float = 0.0
    input_length: Sequence[int] = ()
    hop: int = 0
    window: Sequence[float] = ()  # of the first axis
    output: int = 0
    centered: bool = False


@dataclass
class Descriptor:
    kind: int
    direction: int
    double: bool
    n: Sequence[int]
    batch: int = 0
    scale: float = 1.0
    in_place: bool = False
    layout: Layout | None = None
    steps: Steps | None = None
