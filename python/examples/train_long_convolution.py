"""Train one small long-convolution model twice, with torch.fft and with brimstone.torch, from the same start.

It learns to undo a room's echoes. The two loss curves agree, and the last line has the time of a step.

usage: train_long_convolution.py [STEPS]
"""

import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor

import brimstone.torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH, CHANNELS, SAMPLES = (64, 128, 4096) if DEVICE == "cuda" else (16, 8, 1024)
ECHOES = {0: 1.0, 70: 0.5, 190: -0.25}  # the gain at each delay

Convolve = Callable[[Tensor, Tensor], Tensor]


def with_torch_fft(x: Tensor, taps: Tensor) -> Tensor:
    n = 2 * x.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(x, n) * torch.fft.rfft(taps, n), n)[..., : x.shape[-1]]


def with_brimstone(x: Tensor, taps: Tensor) -> Tensor:
    return brimstone.torch.fftconvolve(x, taps, mode="causal", axes=-1)


def train(convolve: Convolve, steps: int) -> tuple[list[float], float]:
    """Return each step's loss, and the median seconds of a step."""
    torch.manual_seed(0)
    # Two residual layers, with a filter as long as the signal for each channel.
    filters = [torch.zeros(CHANNELS, SAMPLES, device=DEVICE, requires_grad=True) for _ in range(2)]
    optimizer = torch.optim.SGD(filters, lr=0.05 * CHANNELS)
    losses, seconds = [], []
    for _ in range(steps):
        dry = torch.randn(BATCH, CHANNELS, SAMPLES, device=DEVICE)
        x = sum(gain * torch.nn.functional.pad(dry, (delay, -delay)) for delay, gain in ECHOES.items())
        getattr(torch, DEVICE).synchronize()
        start = time.perf_counter()
        for taps in filters:
            x = x + convolve(x, taps)
        loss = torch.nn.functional.mse_loss(x, dry)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        seconds.append(time.perf_counter() - start)
    return losses, sorted(seconds)[steps // 2]


def main() -> None:
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    (theirs, their_seconds), (ours, our_seconds) = (train(each, steps) for each in (with_torch_fft, with_brimstone))
    print(f"{'step':>8}{'torch.fft':>12}{'brimstone':>12}")
    for step in range(0, steps, max(steps // 10, 1)):
        print(f"{step:8}{theirs[step]:12.6f}{ours[step]:12.6f}")
    print(f"{'ms/step':>8}{1e3 * their_seconds:12.2f}{1e3 * our_seconds:12.2f}   on {DEVICE}")


if __name__ == "__main__":
    main()
