"""The descriptors of brimstone.h, which documents each field."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._native import Direction, Input, Kind, Mode, Output, Pad, Precision, R2r, Storage


@dataclass(slots=True)
class Layout:
    in_stride: Sequence[int]
    out_stride: Sequence[int]
    batch: Sequence[int]
    batch_in_stride: Sequence[int]
    batch_out_stride: Sequence[int]


@dataclass(slots=True)
class Factor:
    complex: bool
    shape: Sequence[int]
    stride: Sequence[int] = ()
    values: bytes = b""


@dataclass(slots=True)
class Steps:
    input: Input = Input.FLOATING
    input_zero: float = 0.0
    input_length: Sequence[int] = ()
    hop: int = 0
    window: Sequence[float] = ()  # of the first axis
    spectrum: Sequence[complex] = ()
    output: Output = Output.VALUES
    centered: bool = False
    storage: Storage = Storage.FLOATING
    centered_input: bool = False
    input_modes: Sequence[int] = ()
    output_modes: Sequence[int] = ()
    before: Sequence[Factor] = ()
    after: Sequence[Factor] = ()


@dataclass(slots=True)
class Descriptor:
    kind: Kind
    direction: Direction
    precision: Precision
    n: Sequence[int]
    batch: int = 0
    scale: float = 1.0
    in_place: bool = False
    split_input: bool = False
    orthogonal: bool = False
    r2r: Sequence[R2r] = ()
    layout: Layout | None = None
    steps: Steps | None = None


@dataclass(slots=True)
class ConvolutionDescriptor:
    mode: Mode
    precision: Precision
    complex: bool
    correlate: bool
    n: Sequence[int]
    taps: Sequence[int]
    input: Input
    storage: Storage
    layout: Layout
    taps_layout: Layout
    start: Sequence[int] = ()
    length: Sequence[int] = ()
    sum_batch: bool = False


@dataclass(slots=True)
class StftDescriptor:
    precision: Precision
    complex: bool
    n: int
    hop: int
    length: int
    padding: int
    pad: Pad
    scale: float
    steps: Steps
    layout: Layout


@dataclass(slots=True)
class IstftDescriptor:
    precision: Precision
    complex: bool
    hop: int
    frames: int
    start: int
    length: int
    scale: float
    window: Sequence[float]  # its length is that of a frame
    layout: Layout
    overlap_add: bool = False
    before: Sequence[Factor] = ()  # this and the next have at most one
    after: Sequence[Factor] = ()
