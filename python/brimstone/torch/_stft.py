"""torch.stft and torch.istft."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from ._arguments import DtypeError, complex_dtype, integer, real_dtype, result_dtype, wide_dtype, without_tensor
from ._frames_operator import transform_frames
from ._operator import define

# The least sum of squared weights that a sample of the inverse may have. It is PyTorch's.
_LEAST_ENVELOPE = 1e-11


def _zeros(envelope: Tensor) -> Tensor:
    return envelope.new_zeros(envelope.shape)


def _checked(envelope: Tensor) -> Tensor:
    """Reading the values waits for the GPU, which a graph that is being captured cannot do."""
    can_wait = not (envelope.is_cuda and torch.cuda.is_current_stream_capturing())
    if can_wait and (envelope.abs() < _LEAST_ENVELOPE).any():
        raise RuntimeError("the window cannot be inverted with this hop: its overlap-add gives a sample no weight")
    return _zeros(envelope)


# An operator, so that tracers need not know the values. It gives zeros, and adding those keeps it in a graph.
_check_envelope = define("check_envelope(Tensor envelope)", _checked, _zeros, lambda index, like, grad, x: _zeros(grad))


def _framing(
    x: Tensor, n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor | None
) -> tuple[int, int, int]:
    """Return the lengths of a frame, the hop and the window."""
    n = integer(n_fft, "n_fft")
    hop = n // 4 if hop_length is None else integer(hop_length, "hop_length")
    length = n if win_length is None else integer(win_length, "win_length")
    if not (0 < length <= n and hop > 0):
        raise RuntimeError(f"expected 0 < win_length <= n_fft and hop_length > 0, but got {length}, {n} and {hop}")
    if window is not None and not isinstance(window, Tensor):
        raise TypeError(f"window must be a Tensor, not {type(window).__name__}")
    if window is not None and (window.shape != (length,) or window.device != x.device):
        raise RuntimeError(
            f"window has shape {tuple(window.shape)} on {window.device}, but win_length is {length} and the input is "
            f"on {x.device}"
        )
    return n, hop, length


def _weights(x: Tensor, window: Tensor | None, n: int, length: int, dtype: torch.dtype) -> Tensor:
    """The window in the middle of a frame, in the precision that a result of `dtype` is computed in."""
    dtype = wide_dtype(dtype if window is not None and window.is_complex() else real_dtype(dtype))
    weights = x.new_ones(length, dtype=dtype) if window is None else window.to(dtype)
    return weights if length == n else pad(weights, [(n - length) // 2, (n - length + 1) // 2])


def _padded(x: Tensor, samples: int, mode: str) -> Tensor:
    # Most modes take only some ranks, and allow an empty batch only in the first dimension. They lack complex32.
    rows = (x.to(wide_dtype(x.dtype)) if x.is_complex() else x).unsqueeze(0).flatten(0, -2).unsqueeze(1)
    return pad(rows, [samples, samples], mode).view(*x.shape[:-1], x.shape[-1] + 2 * samples)


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """Compute what torch.stft does, with any number of leading dimensions. The signal and the window get gradients."""
    if not isinstance(input, Tensor):
        framing = n_fft, hop_length, win_length, window, center
        return without_tensor(stft, input, *framing, pad_mode, normalized, onesided, return_complex, align_to_window)
    n, hop, length = _framing(input, n_fft, hop_length, win_length, window)
    if input.ndim == 0 or not (input.is_floating_point() or input.is_complex()):
        raise DtypeError(f"stft expected floating-point samples, but got {input.dtype} of shape {tuple(input.shape)}")
    if center and align_to_window is not None:
        raise RuntimeError("align_to_window needs center=False")
    dtype = result_dtype(input, window)
    if onesided and dtype.is_complex:
        raise RuntimeError("Cannot have onesided output if window or input is complex")
    if center:
        input = _padded(input, n // 2, pad_mode)
    elif align_to_window:
        input = _padded(input, (n - length) // 2, "constant")
    if input.shape[-1] < n:
        raise RuntimeError(f"stft expected n_fft <= {input.shape[-1]}, but got {n}")
    if dtype.is_complex and not input.is_complex():
        input = input.to(dtype)
    weights = None if window is None and length == n else _weights(input, window, n, length, dtype)
    name = "rfft" if (not dtype.is_complex if onesided is None else onesided) else "fft"
    norm = "ortho" if normalized else "backward"
    spectra = transform_frames(input.unsqueeze(-2), weights, name, n, hop, None, norm, False, complex_dtype(dtype)).mT
    return spectra if return_complex is None or return_complex else torch.view_as_real(spectra)


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """Compute what torch.istft does, with any number of leading dimensions. The bins and the window get gradients."""
    if not isinstance(input, Tensor):
        framing = n_fft, hop_length, win_length, window, center
        return without_tensor(istft, input, *framing, normalized, onesided, length, return_complex)
    n, hop, window_length = _framing(input, n_fft, hop_length, win_length, window)
    if not input.is_complex() or input.ndim < 2 or input.shape[-1] == 0:
        raise DtypeError(f"istft expected complex frames, but got {input.dtype} of shape {tuple(input.shape)}")
    bins, count = input.shape[-2:]
    onesided = bins != n if onesided is None else onesided
    if bins != (n // 2 + 1 if onesided else n) or hop > window_length:
        raise RuntimeError(
            f"istft expected the bins of an n_fft of {n} and hop_length <= {window_length}, but got {bins} and {hop}"
        )
    if return_complex and onesided:
        raise RuntimeError("return_complex=True needs a two-sided input")
    if not return_complex and window is not None and window.is_complex():
        raise RuntimeError("a complex window needs return_complex=True")
    dtype = result_dtype(input, window)
    name, dtype = ("ifft", dtype) if return_complex else ("irfft", real_dtype(dtype))
    spectra = input.mT if return_complex or onesided else input.mT.narrow(-1, 0, n // 2 + 1)
    weights, norm = _weights(input, window, n, window_length, dtype), "ortho" if normalized else "backward"
    samples, wide = n + hop * (count - 1), wide_dtype(dtype)
    sums = transform_frames(spectra, weights, name, n, hop, samples, norm, False, wide)
    # The spectra of frames that are all 1.
    ones = torch.eye(1, spectra.shape[-1], dtype=complex_dtype(wide), device=input.device).expand(count, -1)
    envelope = transform_frames(ones, weights * weights, name, n, hop, samples, "forward", False, wide)

    start = n // 2 if center else 0
    covered = samples - start
    length = covered - start if length is None else integer(length, "length")
    if length < 0:
        raise RuntimeError(f"length is {length}, but must not be negative")
    kept = length if length <= covered else covered
    envelope = envelope.squeeze(-2).narrow(-1, start, kept)
    envelope = envelope + _check_envelope(envelope.detach())
    signal = (sums.squeeze(-2).narrow(-1, start, kept) / envelope).to(dtype)
    return signal if kept == length else pad(signal, [0, length - kept])
