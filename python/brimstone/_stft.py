"""The STFT, with a result of shape (..., frames, bins), and its inverse, as operations."""

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from . import _native
from ._arrays import Array, library_of
from ._descriptor import Descriptor, IstftDescriptor, Layout, Steps
from ._dtypes import input_for, is_complex, precision_for, storage_for, wide_dtype, widened
from ._native import Direction, Kind
from ._nodes import COPY, ZEROS, Context, Node, converter, leaf, running, sequence
from ._view import View

PadMode: TypeAlias = Literal["reflect", "constant", "replicate", "circular"]


class Framing(NamedTuple):
    """The arguments that both directions have."""

    n: int
    hop: int
    window: bytes  # doubles, which may be fewer than n
    window_dtype: str
    padding: int  # samples before the signal, and as many after it
    normalized: bool
    onesided: bool | None

    def weights(self) -> list[float]:
        given: list[float] = np.frombuffer(self.window).tolist()
        missing = self.n - len(given)
        return [0.0] * (missing // 2) + given + [0.0] * (missing - missing // 2)

    def result_dtype(self, x: View, complex_numbers: bool) -> str:
        precision = max(precision_for(x.dtype), precision_for(self.window_dtype))
        return wide_dtype(precision, complex_numbers)


def framing_of(
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Any,
    center: bool,
    normalized: bool,
    onesided: bool | None,
) -> Framing:
    n = operator.index(n_fft)
    hop = n // 4 if hop_length is None else operator.index(hop_length)
    length = n if win_length is None else operator.index(win_length)
    if not (0 < length <= n <= _native.MAX_LENGTH and 0 < hop <= _native.MAX_ELEMENTS):
        raise ValueError(
            f"n_fft is {n}, hop_length is {hop} and win_length is {length}, but each must be positive and within the "
            "library's limits, and win_length at most n_fft"
        )
    library = library_of(window)
    weights = np.ones(length, np.float32) if window is None else library.to_numpy(library.readable(window))
    if weights.dtype.kind not in "biuf":
        raise TypeError(f"window is of {weights.dtype}, but must be real")
    if weights.shape != (length,):
        raise ValueError(f"window has shape {weights.shape}, but win_length is {length}")
    dtype = "float64" if weights.dtype.kind == "f" and weights.itemsize > 4 else "float32"
    return Framing(n, hop, weights.astype(float).tobytes(), dtype, n // 2 if center else 0, bool(normalized), onesided)


class Stft:
    """Takes a Framing and a PadMode."""

    def result(self, arguments: tuple[Framing, PadMode], operands: list[View]) -> tuple[tuple[int, ...], str]:
        (f, mode), [x] = arguments, operands
        if mode not in get_args(PadMode):
            raise ValueError(f"pad_mode is {mode!r}, but must be one of {', '.join(get_args(PadMode))}")
        if not x.shape or x.shape[-1] < max(f.n - 2 * f.padding, 1):
            raise ValueError(f"the signal has shape {x.shape}, which is too short for an n_fft of {f.n}")
        samples = x.shape[-1]
        if f.padding > {"reflect": samples - 1, "circular": samples}.get(mode, f.padding):
            raise ValueError(f"the signal has shape {x.shape}, which is too short for {mode} padding of {f.padding}")
        if f.onesided and is_complex(x.dtype):
            raise ValueError("a complex signal has no one-sided spectrum")
        bins = f.n if _is_two_sided(f, x) else f.n // 2 + 1
        return (*x.shape[:-1], 1 + (samples + 2 * f.padding - f.n) // f.hop, bins), f.result_dtype(x, True)

    def plan(
        self, arguments: tuple[Framing, PadMode], operands: list[View], out: View, _: bool, context: Context
    ) -> Node:
        """Frames within the signal are read where they lie, and those over its ends from small padded pieces."""
        (f, mode), [x] = arguments, operands
        dtype = wide_dtype(precision_for(out.dtype), _is_two_sided(f, x))
        x, convert = converter(context, x, x.dtype if widened(x.dtype) == dtype else dtype)
        frames = range(out.shape[-2])
        inner = frames[-(-f.padding // f.hop) : max((x.shape[-1] + f.padding - f.n) // f.hop + 1, 0)]
        ends = [frames[: inner.start], frames[inner.stop :]] if inner else [frames]
        parts = [_transform(context, f, x, inner.start * f.hop - f.padding, out, inner)] if inner else []
        parts += [_transform_padded(context, f, mode, x, out, end) for end in ends if end]

        def run(result: Array, given: Array) -> None:
            signal = convert(given)
            for part in parts:
                part.run(result, signal)

        return Node(run, tuple(plan for part in parts for plan in part.leaves))


def _is_two_sided(f: Framing, x: View) -> bool:
    return is_complex(x.dtype) if f.onesided is None else not f.onesided


def _transform(context: Context, f: Framing, x: View, first_sample: int, out: View, frames: range) -> Node:
    """Fill some frames of the output, of which the first starts at that sample of `x`."""
    *item_strides, stride = x.strides
    layout = Layout(
        [stride], out.strides[-1:], [*x.shape[:-1], len(frames)], [*item_strides, f.hop * stride], out.strides[:-1]
    )
    descriptor = Descriptor(
        Kind.C2C if is_complex(x.dtype) else Kind.R2C,
        Direction.FORWARD,
        precision_for(out.dtype),
        [f.n],
        scale=f.n**-0.5 if f.normalized else 1.0,
        layout=layout,
        steps=Steps(input=input_for(x.dtype), window=f.weights(), storage=storage_for(out.dtype)),
    )
    node = leaf(context, descriptor)
    offsets = first_sample * stride * x.itemsize, frames.start * out.strides[-2] * out.itemsize
    return Node(lambda result, signal: node.run(result, signal, *offsets), node.leaves)


def _transform_padded(context: Context, f: Framing, mode: PadMode, x: View, out: View, frames: range) -> Node:
    samples, flip = x.shape[-1], context.library.module.flip
    first, end = frames[0] * f.hop - f.padding, frames[-1] * f.hop - f.padding + f.n
    before, after, length = max(-first, 0), max(end - samples, 0), end - first
    piece = View.packed((*x.shape[:-1], length), x.dtype, x.device)
    allocate = context.library.allocator(piece.shape, piece.dtype, piece.device)
    node = _transform(context, f, piece, 0, out, frames)
    paddings: dict[PadMode, tuple[Callable[[Array], Any], Callable[[Array], Any]]] = {
        "reflect": (lambda s: flip(s[..., 1 : before + 1], (-1,)), lambda s: flip(s[..., -after - 1 : -1], (-1,))),
        "constant": (lambda _: 0, lambda _: 0),
        "replicate": (lambda s: s[..., :1], lambda s: s[..., -1:]),
        "circular": (lambda s: s[..., -before:], lambda s: s[..., :after]),
    }
    head, tail = paddings[mode]

    def run(result: Array, signal: Array) -> None:
        padded = allocate()
        padded[..., before : length - after] = signal[..., first + before : end - after]
        if before:
            padded[..., :before] = head(signal)
        if after:
            padded[..., -after:] = tail(signal)
        node.run(result, padded)

    return Node(run, node.leaves)


class InverseRequest(NamedTuple):
    framing: Framing
    length: int | None
    complex: bool


class Istft:
    """Takes an InverseRequest, and an array of shape (..., bins, frames)."""

    def result(self, request: InverseRequest, operands: list[View]) -> tuple[tuple[int, ...], str]:
        (f, length, complex_signal), [x] = request, operands
        if not is_complex(x.dtype):
            raise TypeError(f"the STFT is of {x.dtype}, but must be complex")
        if len(x.shape) < 2 or x.shape[-1] == 0:
            raise ValueError(f"the STFT has shape {x.shape}, but must have bins and at least one frame")
        *items, bins, frames = x.shape
        onesided = bins != f.n if f.onesided is None else f.onesided
        if bins != (expected := f.n // 2 + 1 if onesided else f.n):
            raise ValueError(f"the STFT has shape {x.shape}, but an n_fft of {f.n} gives {expected} bins")
        if onesided and complex_signal:
            raise ValueError("a one-sided spectrum gives no complex signal")
        if length is None:
            length = (frames - 1) * f.hop + f.n - 2 * f.padding
        elif length < 0:
            raise ValueError(f"length is {length}, but must not be negative")
        return (*items, length), f.result_dtype(x, complex_signal)

    def plan(self, request: InverseRequest, operands: list[View], out: View, _: bool, context: Context) -> Node:
        f, precision = request.framing, precision_for(out.dtype)
        if 0 in out.shape:
            return ZEROS
        x, convert = converter(context, operands[0], wide_dtype(precision, True))
        wide = out._replace(dtype=widened(out.dtype))
        layout = Layout(
            [x.strides[-1], x.strides[-2]], out.strides[-1:], x.shape[:-2], x.strides[:-2], out.strides[:-1]
        )
        scale = f.n**0.5 if f.normalized else 1.0
        descriptor = IstftDescriptor(
            precision, request.complex, f.hop, x.shape[-1], f.padding, out.shape[-1], scale, f.weights(), layout
        )
        native = running(context, _native.Plan.istft(context.device, descriptor))
        node = Node(lambda result, given: native.run(result, convert(given)), native.leaves)
        return node if wide == out else sequence(context, node, wide, COPY)


STFT = Stft()
ISTFT = Istft()
