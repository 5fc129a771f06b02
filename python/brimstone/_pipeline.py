"""The streaming pipeline as an iterator."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._descriptor import C2C, FOLDS, FORWARD, INTEGER_INPUTS, OUTPUTS, R2C, Descriptor, Steps
from ._devices import open_device

_Choice = TypeVar("_Choice")


class Block(NamedTuple):
    """Results of a pipeline."""

    rows: NDArray[Any]  # one for each frame, or for each fold; the caller's to keep
    first_sample: int  # where in the stream the first frame starts
    frames: int  # how many went into the rows


def _choose(name: str, value: _Choice, choices: Mapping[_Choice, int]) -> int:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices[value]


def _positive_or_default(name: str, value: int | None) -> int:
    if value is not None and operator.index(value) < 1:
        raise ValueError(f"{name} is {value}, but must be positive")
    return int(value or 0)


def _weights(window: ArrayLike | None, n: int) -> list[float]:
    if window is None:
        return []
    weights = np.asarray(window, np.float64)
    if weights.shape != (n,):
        raise ValueError(f"window has shape {weights.shape}, but must have n = {n} weights")
    return list(weights)


def _bytes_of(chunk: NDArray[Any], dtype: np.dtype[Any], iq: bool) -> NDArray[np.uint8]:
    if chunk.dtype != dtype:
        raise TypeError(f"a chunk is of {chunk.dtype}, but the first was of {dtype}")
    if iq and dtype.kind != "c" and chunk.size % 2:
        raise ValueError(f"a chunk has {chunk.size} numbers, but with iq=True each sample is two")
    return np.ascontiguousarray(chunk, dtype.newbyteorder("=")).reshape(-1).view(np.uint8)


class _Stream(NamedTuple):
    """Everything but the type of the samples, which the first chunk gives."""

    device: _native.Device
    fft: Descriptor
    steps: Steps
    fold: int
    fold_frames: int
    iq: bool

    def start(self, dtype: np.dtype[Any]) -> _native.Pipeline:
        if dtype.name not in (*INTEGER_INPUTS, "float32", "float64", "complex64", "complex128"):
            raise TypeError(f"chunks of {dtype} are not supported: use floats or one of {', '.join(INTEGER_INPUTS)}")
        self.steps.input = INTEGER_INPUTS.get(dtype.name, 0)
        self.fft.kind = C2C if self.iq or dtype.kind == "c" else R2C
        self.fft.double = dtype.name in ("float64", "complex128")
        return _native.Pipeline(self.device, self.fft, self.fold, self.fold_frames)

    def drain(self, running: _native.Pipeline) -> Iterator[Block]:
        names = ("complex64", "complex128") if self.steps.output == OUTPUTS["complex"] else ("float32", "float64")
        while received := running.receive():
            data, rows, first_sample, frames = received
            yield Block(np.frombuffer(data, names[self.fft.double]).reshape(rows, -1), first_sample, frames)

    def run(self, chunks: Iterator[NDArray[Any]]) -> Iterator[Block]:
        first = next(chunks, None)
        if first is None:
            return
        running = self.start(first.dtype)
        for chunk in itertools.chain([first], chunks):
            rest = _bytes_of(chunk, first.dtype, self.iq)
            while rest.size:
                rest = rest[running.feed(rest) :]
                yield from self.drain(running)
        running.finish()
        yield from self.drain(running)


def pipeline(
    chunks: Iterable[ArrayLike],
    n: int,
    *,
    hop: int | None = None,
    window: ArrayLike | None = None,
    iq: bool = False,
    zero: float = 0.0,
    scale: float = 1.0,
    output: Literal["complex", "power", "decibels"] = "complex",
    centered: bool = False,
    fold: Literal["mean", "max"] | None = None,
    fold_frames: int | None = None,
    block_frames: int | None = None,
    device: str | None = None,
) -> Iterator[Block]:
    """Cut a stream of host samples into frames of `n`, and yield their spectra in order, in bounded memory.

    chunks: arrays of one dtype and any lengths, or a single array. Real samples give n // 2 + 1 bins.
    hop: samples from one frame to the next; default n. Samples that complete no frame are dropped.
    window: n weights.
    iq: the numbers are pairs, the real and the imaginary part of a sample.
    zero: subtracted from integer samples; 127.5 suits unsigned 8-bit radio data.
    scale: multiplies each bin, before any power is taken.
    centered: order the bins of complex samples as fftshift does.
    fold, fold_frames: combine the power of that many frames (default: all) into each row.
    block_frames: frames that are transformed at a time; the default runs at full speed.
    device: "cpu", "cuda" or "cuda:N"; default $BRIMSTONE_DEVICE, else a GPU, else the CPU.
    """
    if scale == 0:
        raise ValueError("scale must not be zero")
    n = _positive_or_default("n", operator.index(n))
    steps = Steps(
        input_zero=float(zero),
        hop=_positive_or_default("hop", hop),
        window=_weights(window, n),
        output=_choose("output", str(output), OUTPUTS),
        centered=bool(centered),
    )
    batch = _positive_or_default("block_frames", block_frames)
    stream = _Stream(
        open_device(device or "", None),
        Descriptor(C2C, FORWARD, False, [n], batch, float(scale), steps=steps),
        steps,
        _choose("fold", fold and str(fold), FOLDS),
        _positive_or_default("fold_frames", fold_frames),
        iq,
    )
    return stream.run(map(np.asarray, [chunks] if isinstance(chunks, np.ndarray) else chunks))
