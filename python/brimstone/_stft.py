"""The STFT, with a result of shape (..., frames, bins), and its inverse, as operations."""

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array, library_of
from ._descriptor import Factor, IstftDescriptor, Layout, Steps, StftDescriptor
from ._dtypes import input_for, is_complex, precision_for, storage_for, wide_dtype, widened
from ._native import Pad
from ._nodes import COPY, ZEROS, Context, Node, converter, launcher, running, sequence
from ._view import View

PadMode: TypeAlias = Literal["reflect", "constant", "replicate", "circular"]
PADS = {"reflect": Pad.REFLECT, "constant": Pad.ZEROS, "replicate": Pad.REPLICATE, "circular": Pad.CIRCULAR}


class HostWindow(NamedTuple):
    """A window that is part of the plan."""

    values: bytes  # doubles
    view: View  # of the array that they came from


def host_window(window: Any, length: int) -> HostWindow:
    library = library_of(window)
    weights = np.ones(length, np.float32) if window is None else library.to_numpy(library.readable(window))
    values = weights.astype(float).tobytes() if weights.dtype.kind in "biuf" else b""
    return HostWindow(values, View(weights.shape, (), weights.dtype.name, "cpu", ""))


class Framing(NamedTuple):
    """The arguments that both directions have."""

    n: int
    hop: int
    window_length: int
    window: HostWindow | None  # None where it is the second operand
    padding: int  # samples before the signal, and as many after it
    normalized: bool
    onesided: bool | None

    def window_place(self) -> slice:
        start = (self.n - self.window_length) // 2
        return slice(start, start + self.window_length)

    def weights(self) -> list[float]:
        if self.window is None:
            return []
        weights = [0.0] * self.n
        weights[self.window_place()] = np.frombuffer(self.window.values).tolist()
        return weights

    def result_dtype(self, operands: list[View], complex_numbers: bool) -> str:
        """Also check the window."""
        window = operands[1] if self.window is None else self.window.view
        if not window.dtype.startswith(("bool", "int", "uint", "float", "bfloat")):
            raise TypeError(f"window is of {window.dtype}, but must be real")
        if window.shape != (self.window_length,):
            raise ValueError(f"window has shape {window.shape}, but win_length is {self.window_length}")
        window_dtype = "float64" if window.dtype in ("float64", "float128") else "float32"
        return wide_dtype(max(precision_for(operands[0].dtype), precision_for(window_dtype)), complex_numbers)


def framing_of(
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Any,
    center: bool,
    normalized: bool,
    onesided: bool | None,
    window_is_operand: bool = False,
) -> Framing:
    n = operator.index(n_fft)
    hop = n // 4 if hop_length is None else operator.index(hop_length)
    length = n if win_length is None else operator.index(win_length)
    if not (0 < length <= n <= _native.MAX_LENGTH and 0 < hop <= _native.MAX_ELEMENTS):
        raise ValueError(
            f"n_fft is {n}, hop_length is {hop} and win_length is {length}, but each must be positive and within the "
            "library's limits, and win_length at most n_fft"
        )
    kept = None if window_is_operand else host_window(window, length)
    return Framing(n, hop, length, kept, n // 2 if center else 0, bool(normalized), onesided)


def lies_beside(window: Any, x: Any) -> bool:
    """Whether both are arrays of one library, on one device."""
    return type(window) is type(x) and hasattr(x, "dtype") and getattr(window, "device", 0) == getattr(x, "device", 0)


class Stft:
    """Takes a Framing and a PadMode, the signal, and the window unless that is in the Framing."""

    def result(self, arguments: tuple[Framing, PadMode], operands: list[View]) -> tuple[tuple[int, ...], str]:
        (f, mode), x = arguments, operands[0]
        if mode not in PADS:
            raise ValueError(f"pad_mode is {mode!r}, but must be one of {', '.join(PADS)}")
        if not x.shape or x.shape[-1] < max(f.n - 2 * f.padding, 1):
            raise ValueError(f"the signal has shape {x.shape}, which is too short for an n_fft of {f.n}")
        samples = x.shape[-1]
        if f.padding > {"reflect": samples - 1, "circular": samples}.get(mode, f.padding):
            raise ValueError(f"the signal has shape {x.shape}, which is too short for {mode} padding of {f.padding}")
        if f.onesided and is_complex(x.dtype):
            raise ValueError("a complex signal has no one-sided spectrum")
        bins = f.n if _is_two_sided(f, x) else f.n // 2 + 1
        return (*x.shape[:-1], 1 + (samples + 2 * f.padding - f.n) // f.hop, bins), f.result_dtype(operands, True)

    def plan(
        self, arguments: tuple[Framing, PadMode], operands: list[View], out: View, _: bool, context: Context
    ) -> Node:
        (f, mode), precision = arguments, precision_for(out.dtype)
        dtype = wide_dtype(precision, _is_two_sided(f, operands[0]))
        x, convert = converter(
            context, operands[0], operands[0].dtype if widened(operands[0].dtype) == dtype else dtype
        )
        layout = Layout(x.strides[-1:], out.strides[-2:], x.shape[:-1], x.strides[:-1], out.strides[:-2])
        before = [] if f.window else [Factor(False, [f.n])]
        steps = Steps(input=input_for(x.dtype), window=f.weights(), storage=storage_for(out.dtype), before=before)
        scale = f.n**-0.5 if f.normalized else 1.0
        descriptor = StftDescriptor(
            precision, is_complex(dtype), f.n, f.hop, x.shape[-1], f.padding, PADS[mode], scale, steps, layout
        )
        plan = _native.Plan.stft(context.device, descriptor)
        address, launch = context.library.address, launcher(context, plan, plan.execute_with_factors)
        fillers = [_frame_filler(context, f, window, wide_dtype(precision, False)) for window in operands[1:]]

        def run(result: Array, given: Array, *window: Array) -> None:
            signal, weights = convert(given), [fillers[0](*window)] if window else []
            launch(signal, address(signal), address(result), list(map(address, weights)), [])

        return Node(run, (plan,))


def _is_two_sided(f: Framing, x: View) -> bool:
    return is_complex(x.dtype) if f.onesided is None else not f.onesided


def _frame_filler(context: Context, f: Framing, window: View, dtype: str) -> Callable[[Array], Any]:
    """Return what turns the window into packed weights for a whole frame."""
    if f.window_length == f.n:
        return converter(context, window, dtype, packed=True)[1]
    allocate, place = context.library.allocator((f.n,), dtype, window.device), f.window_place()

    def fill(given: Array) -> Any:
        weights = allocate()
        weights[...] = 0
        weights[place] = given
        return weights

    return fill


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
        return (*items, length), f.result_dtype(operands, complex_signal)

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
