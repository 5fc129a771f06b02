#!/usr/bin/env python3
"""Time a layer's forward and backward passes with brimstone.torch beside the same with PyTorch's own transforms.

Every tensor but a window gets a gradient. On a GPU it also gives the most memory that each side holds, beyond the
operands. The last lines are the times of tiny calls.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import torch
from cases import Case, read_cases
from timing import check_agreement, median_seconds
from torch import Tensor

import brimstone.torch

TINY_POINTS = 64


class Layer(NamedTuple):
    ours: Callable[..., Tensor]
    theirs: Callable[..., Tensor]
    operands: list[Tensor]


def causal(case: Case, device: str) -> Layer:
    [n] = case.n

    def theirs(x: Tensor, h: Tensor) -> Tensor:
        return torch.fft.irfft(torch.fft.rfft(x, 2 * n) * torch.fft.rfft(h, 2 * n))[..., :n]

    operands = [torch.randn(shape, device=device) for shape in (case.shape, case.filter_shape)]
    return Layer(partial(brimstone.torch.fftconvolve, mode="causal", axes=-1), theirs, operands)


def _hermitian_weights(shape: tuple[int, ...], device: str) -> Tensor:
    """cuFFT defines no result unless the spectrum is a real array's."""
    weights = torch.randn(shape, dtype=torch.complex64, device=device)
    weights[..., 0] = 0
    return weights


def neural_operator(case: Case, device: str) -> Layer:
    """One text serves both sides. It mixes the channels in the two corners of the half spectrum."""
    (rows, columns), channels = case.taps, case.shape[1]

    def layer(fft: ModuleType, x: Tensor, *weights: Tensor) -> Tensor:
        spectrum = fft.rfft2(x)
        mixed = torch.zeros_like(spectrum)
        for corner, weight in zip((slice(rows), slice(-rows, None)), weights, strict=True):
            mixed[..., corner, :columns] = torch.einsum("bixy,ioxy->boxy", spectrum[..., corner, :columns], weight)
        return fft.irfft2(mixed, s=case.n)

    weights = _hermitian_weights((2, channels, channels, rows, columns), device)
    operands = [torch.randn(case.shape, device=device), *weights]
    return Layer(partial(layer, brimstone.torch), partial(layer, torch.fft), operands)


def neural_operator_on_modes(case: Case, device: str) -> Layer:
    """Ours is given `modes`, and PyTorch's takes the same bins from whole spectra."""
    (rows, columns), channels = case.taps, case.shape[1]
    modes = 2 * rows - 1, 2 * columns - 1

    def ours(x: Tensor, weights: Tensor) -> Tensor:
        mixed = torch.einsum("bixy,ioxy->boxy", brimstone.torch.rfft2(x, modes=modes), weights)
        return brimstone.torch.irfft2(mixed, s=case.n, modes=modes)

    def theirs(x: Tensor, weights: Tensor) -> Tensor:
        spectrum = torch.fft.rfft2(x)
        mixed = torch.zeros_like(spectrum)
        mixed[..., low, :columns] = torch.einsum("bixy,ioxy->boxy", spectrum[..., :columns][..., low, :], weights)
        return torch.fft.irfft2(mixed, s=case.n)

    low = torch.arange(1 - rows, rows, device=device).roll(rows)
    weights = _hermitian_weights((channels, channels, modes[0], columns), device)
    return Layer(ours, theirs, [torch.randn(case.shape, device=device), weights])


def short_time(case: Case, device: str) -> Layer:
    options = {"n_fft": case.taps[0], "hop_length": case.hop, "window": torch.hann_window(case.taps[0], device=device)}
    x = torch.randn(case.shape, device=device)
    if case.kind == "istft":
        x = torch.stft(x, return_complex=True, **options)
    options["return_complex"] = case.kind == "stft"
    ours, theirs = (partial(getattr(module, case.kind), **options) for module in (brimstone.torch, torch))
    return Layer(ours, theirs, [x])


LAYERS = {
    "causal": causal,
    "fno": neural_operator,
    "modes": neural_operator_on_modes,
    "stft": short_time,
    "istft": short_time,
}


def peak_megabytes(step: Callable[[], object]) -> float:
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    step()
    return float(torch.cuda.max_memory_allocated() - before) / 1e6


def measure(case: Case, device: str) -> float:
    layer = LAYERS[case.kind](case, device)
    grad = torch.randn_like(layer.ours(*layer.operands))
    operands = [x.requires_grad_() for x in layer.operands]

    def step(function: Callable[..., Tensor]) -> list[Tensor]:
        result = function(*operands)
        return [result.detach(), *torch.autograd.grad(result, operands, grad)]

    steps = [partial(step, function) for function in (layer.ours, layer.theirs)]
    difference = max(
        check_agreement(case.text, a, b, case.tolerance) for a, b in zip(steps[0](), steps[1](), strict=True)
    )
    ours, theirs = median_seconds(steps, getattr(torch, device).synchronize)
    peaks = "".join(f"\t{peak_megabytes(each):.0f}" for each in steps if device == "cuda")
    print(
        f"{case.text}\t{difference:.1e}\t{1e6 * ours:.0f}\t{1e6 * theirs:.0f}\t{theirs / ours:.2f}{peaks}", flush=True
    )
    return theirs / ours


def measure_tiny_calls(device: str) -> None:
    x = torch.randn(TINY_POINTS, dtype=torch.complex64, device=device)
    leaf = x.clone().requires_grad_()
    calls = {
        "torch.fft.fft": partial(torch.fft.fft, x),
        "brimstone.fft.fft": partial(brimstone.fft.fft, x),
        "brimstone.torch.fft": partial(brimstone.torch.fft, x),
        "torch.fft.fft, requiring gradients": partial(torch.fft.fft, leaf),
        "brimstone.torch.fft, requiring gradients": partial(brimstone.torch.fft, leaf),
    }
    for name, seconds in zip(calls, median_seconds([*calls.values()], getattr(torch, device).synchronize), strict=True):
        print(f"# {name} of {TINY_POINTS} points: {1e6 * seconds:.2f} us", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("cases", nargs="*", type=Case, help='such as "causal 1024 b8 c64"; default: training.txt')
    arguments = parser.parse_args()
    torch.manual_seed(0)
    speeds = defaultdict(list)
    print("# case\tdifference\tours_us\tpytorch_us\tspeed\tours_peak_mb\tpytorch_peak_mb")
    for case in arguments.cases or read_cases(Path(__file__).with_name("training.txt")):
        if case.kind not in LAYERS:
            parser.error(f"{case.text}: the layer must be one of {', '.join(LAYERS)}")
        speeds[case.kind].append(measure(case, arguments.device))
    for kind, ratios in speeds.items():
        print(f"# {kind}: geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")
    measure_tiny_calls(arguments.device)


if __name__ == "__main__":
    main()
