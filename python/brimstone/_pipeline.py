"""The streaming pipeline as an iterator."""

import contextlib
import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import NUMPY, retry_for_memory
from ._descriptor import Descriptor, Steps
from ._devices import open_chosen_device
from ._dtypes import FLOATING_DTYPES, INTEGER_INPUTS, input_for, is_complex, precision_for, wide_dtype
from ._native import Direction, Fold, Kind, Output, Precision
from ._threads import threads_for

_OUTPUTS = {"complex": Output.VALUES, "power": Output.POWER, "decibels": Output.DECIBELS}
_FOLDS = {None: Fold.NONE, "mean": Fold.MEAN, "max": Fold.MAX}

# The most that one call takes and gives. More keeps a GPU's bus busier; less bounds the memory and the wait for Ctrl-C.
_CALL_BYTES = 256 << 20
_NEW_ROW_BYTES = 8 << 20

_Name = TypeVar("_Name")
_Choice = TypeVar("_Choice")


class Block(NamedTuple):
    """Results of a pipeline."""

    rows: NDArray[Any]  # one for each frame, or for each fold; the caller's to keep, or a part of `out`
    first_sample: int  # where in the stream the first frame starts
    frames: int  # how many went into the rows


def _choose(name: str, value: _Name, choices: Mapping[_Name, _Choice]) -> _Choice:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices[value]


def _positive_or_default(name: str, value: int | None) -> int:
    if value is not None and not 0 < operator.index(value) < 2**63:
        raise ValueError(f"{name} is {value}, but must be from 1 to 2**63 - 1")
    return int(value or 0)


def _weights(window: ArrayLike | None, n: int) -> list[float]:
    if window is None:
        return []
    weights = np.asarray(window, np.float64)
    if weights.shape != (n,):
        raise ValueError(f"window has shape {weights.shape}, but must have n = {n} weights")
    return cast(list[float], weights.tolist())


def _samples_of(chunks: Iterable[NDArray[Any]], dtype: np.dtype[Any], iq: bool) -> Iterator[NDArray[Any]]:
    """Yield packed arrays with a whole sample in each row, aligned and in native byte order."""
    width = 2 if iq and not is_complex(dtype.name) else 1  # numbers in a sample
    native = dtype.newbyteorder("=")
    unpaired = np.empty(0, native)
    for chunk in chunks:
        if chunk.dtype != dtype:
            raise TypeError(f"a chunk is of {chunk.dtype}, but the first was of {dtype}")
        if chunk.shape[1:] not in ((), (1,), (width,)):
            raise ValueError(
                f"a chunk has shape {chunk.shape}, but must be one channel: of shape (n,), or (n, 2) with iq=True"
            )
        numbers = np.require(chunk, native, ["C", "ALIGNED"]).reshape(-1)
        if unpaired.size:
            numbers = np.concatenate([unpaired, numbers])
        whole = numbers.size - numbers.size % width
        unpaired = numbers[whole:].copy()  # the source may reuse its buffer
        yield numbers[:whole].reshape(-1, width)


def _span(array: NDArray[Any]) -> tuple[int, int]:
    return _native.address(array), array.nbytes


def _packed(name: str, array: NDArray[Any]) -> NDArray[Any]:
    array = NUMPY.writable(array, name)
    if not array.flags.c_contiguous:
        raise ValueError(f"{name} has strides {array.strides}, but must be C-contiguous")
    return array


class _Rows:
    """Where results go: one after another into the caller's array, or else into new ones."""

    def __init__(self, out: NDArray[Any] | None, dtype: np.dtype[Any], bins: int) -> None:
        if out is not None and out.dtype != dtype:
            raise TypeError(f"out is of {out.dtype}, but the rows are of {dtype}")
        if out is not None and out.shape[1:] != (bins,):
            raise ValueError(f"out has shape {out.shape}, but must have shape (rows, {bins})")
        self._unfilled = out
        self._dtype, self._bins = dtype, bins

    def room(self, rows: int) -> NDArray[Any]:
        return np.empty((rows, self._bins), self._dtype) if self._unfilled is None else self._unfilled

    def take(self, room: NDArray[Any], rows: int, first_sample: int, frames: int) -> Iterator[Block]:
        if self._unfilled is not None:
            self._unfilled = room[rows:]
        if rows:
            yield Block(room[:rows], first_sample, frames)


class _Stream(NamedTuple):
    """Everything but the type of the samples, which the first chunk gives."""

    device: _native.Device
    fft: Descriptor
    steps: Steps
    fold: Fold
    fold_frames: int
    iq: bool
    out: NDArray[Any] | None

    def start(self, dtype: np.dtype[Any]) -> _native.Pipeline:
        if dtype.name not in (*INTEGER_INPUTS, *FLOATING_DTYPES):
            raise TypeError(f"chunks of {dtype} are not supported: use floats or one of {', '.join(INTEGER_INPUTS)}")
        self.steps.input = input_for(dtype.name)
        self.fft.kind = Kind.C2C if self.iq or is_complex(dtype.name) else Kind.R2C
        self.fft.precision = Precision.FLOAT if dtype.name in INTEGER_INPUTS else precision_for(dtype.name)
        return retry_for_memory(self.device.name, _native.Pipeline, self.device, self.fft, self.fold, self.fold_frames)

    def run(self, chunks: Iterator[NDArray[Any]]) -> Iterator[Block]:
        first = next(chunks, None)
        if first is None:
            return
        running = self.start(first.dtype)
        [n] = self.fft.n
        hop = self.steps.hop or n
        dtype = np.dtype(wide_dtype(self.fft.precision, self.steps.output == Output.VALUES))
        bins = n if self.fft.kind == Kind.C2C else n // 2 + 1
        rows = _Rows(self.out, dtype, bins)
        period = hop * (1 if self.fold == Fold.NONE else self.fold_frames or 2**63)  # samples for each row
        most = _CALL_BYTES // first.dtype.itemsize
        if self.out is None:
            most = min(most, period * (self.fft.batch or max(_NEW_ROW_BYTES // (bins * dtype.itemsize), 1)))
        for chunk in _samples_of(itertools.chain([first], chunks), first.dtype, self.iq):
            for start in range(0, len(chunk), most):
                samples = chunk[start : start + most]
                room = rows.room(-(-len(samples) // period))
                yield from rows.take(room, *running.process(_native.address(samples), len(samples), *_span(room)))
        room = rows.room(1)
        yield from rows.take(room, *running.finish(*_span(room)))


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
    out: NDArray[Any] | None = None,
) -> Iterator[Block]:
    """Cut a stream of host samples into frames of `n`, and yield their spectra in order, in bounded memory.

    chunks: 1-D arrays of one dtype and any lengths, or a single one. Real samples give n // 2 + 1 bins.
    hop: samples from one frame to the next; default n. Samples that complete no frame are dropped.
    window: n weights.
    iq: the numbers are pairs, the real and the imaginary part of a sample. A chunk may end within a pair, or
        have shape (n, 2).
    zero: subtracted from integer samples; 127.5 suits unsigned 8-bit radio data.
    scale: multiplies each bin, before any power is taken.
    centered: order the bins of complex samples as fftshift does.
    fold, fold_frames: combine the power of that many frames (default: all) into each row.
    block_frames: frames that are transformed at a time; the default runs at full speed.
    device: "cpu", "cuda" or "cuda:N"; default $BRIMSTONE_DEVICE, else a GPU, else the CPU.
    out: a C-contiguous array of shape (rows, bins), with room for all the rows, which fill it from its start.
    """
    if scale == 0:
        raise ValueError("scale must not be zero")
    n = _positive_or_default("n", operator.index(n))
    steps = Steps(
        input_zero=float(zero),
        hop=_positive_or_default("hop", hop),
        window=_weights(window, n),
        output=_choose("output", str(output), _OUTPUTS),
        centered=bool(centered),
    )
    batch = _positive_or_default("block_frames", block_frames)
    stream = _Stream(
        open_chosen_device(device, threads_for(None)),
        Descriptor(Kind.C2C, Direction.FORWARD, Precision.FLOAT, [n], batch, float(scale), steps=steps),
        steps,
        _choose("fold", fold and str(fold), _FOLDS),
        _positive_or_default("fold_frames", fold_frames),
        iq,
        None if out is None else _packed("out", out),
    )
    return stream.run(map(np.asarray, [chunks] if hasattr(chunks, "__array__") else chunks))


@contextlib.contextmanager
def registered(*arrays: NDArray[Any], device: str | None = None) -> Iterator[None]:
    """Pin NumPy arrays for the length of a `with` block, so that a pipeline on a GPU uses them without copying.

    They are writable and C-contiguous, and do not overlap. Pinning takes as long as a copy or two, so it pays for
    arrays that are used again and again. `device` is as for pipeline(); the CPU has nothing to pin.
    """
    handle = open_chosen_device(device, threads_for(None))
    with contextlib.ExitStack() as pinned:
        for array in arrays:
            address, size = _span(_packed("an array", array))
            if size:
                handle.register_host(address, size)
                pinned.callback(handle.unregister_host, address)
        yield
