#!/usr/bin/env python3
"""Time whole jobs from Python beside the library that people use for each. Every call allocates its result.

DCTs and DSTs run beside scipy.fft (one thread each) or CuPy, and beside our own R2C of that shape. FFTs in half
precision run beside PyTorch, which calls cuFFT, and so do causal and circular convolutions, with the filter prepared.
Those of mode "same" run beside the faster of SciPy's or CuPy's fftconvolve and oaconvolve, with nothing prepared.
The STFT and its inverse run beside PyTorch on either device, centred and with a Hann window. So do transforms with
steps, which also run beside our own transform without them.
"""

import argparse
import importlib
import statistics
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import step_jobs
from cases import Case, read_cases
from timing import Race, check_agreement, median_seconds, pytorch

from brimstone import fft, signal

LISTS = {"cpu": ["r2r.txt", "convolution.txt", "stft.txt", "step_jobs.txt"], "cuda": ["jobs.txt", "step_jobs.txt"]}
HALF_TOLERANCE = 5e-4


class Peer(NamedTuple):
    """SciPy, or what stands for it on a GPU."""

    name: str
    arrays: str
    package: str

    def random(self, shape: tuple[int, ...], case: Case, seed: int = 0) -> Any:
        return importlib.import_module(self.arrays).random.default_rng(seed).random(shape, case.real_dtype) - 0.5

    def function(self, module: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{self.package}.{module}"), name)

    def wait(self) -> None:
        if self.arrays == "cupy":
            importlib.import_module("cupy").cuda.runtime.deviceSynchronize()


PEERS = {"cpu": Peer("SciPy", "numpy", "scipy"), "cuda": Peer("CuPy", "cupy", "cupyx.scipy")}


def real_to_real(case: Case, device: str) -> Race:
    peer, name, options = PEERS[device], f"{case.kind[:3]}n", {"type": int(case.kind[3]), "axes": case.axes}
    x = peer.random(case.shape, case)
    ours = partial(getattr(fft, name), x, workers=1, **options)
    theirs = partial(peer.function("fft", name), x, **options)
    rivals = {peer.name: theirs, "our R2C": partial(fft.rfftn, x, axes=case.axes, workers=1)}
    return Race(ours, rivals, check_agreement(case.text, ours(), theirs(), case.tolerance), peer.wait)


def same(case: Case, device: str) -> Race:
    peer = PEERS[device]
    x, h = peer.random(case.shape, case), peer.random(case.filter_shape, case, seed=1)
    ours = partial(signal.fftconvolve, x, h, "same", case.axes, workers=1)
    both = [partial(peer.function("signal", name), x, h, "same", case.axes) for name in ("fftconvolve", "oaconvolve")]
    difference = check_agreement(case.text, ours(), both[0](), case.tolerance)
    seconds = median_seconds(both, peer.wait)
    return Race(ours, {peer.name: both[seconds.index(min(seconds))]}, difference, peer.wait)


def pytorch_for(case: Case, device: str) -> Any:
    if device == "cpu":
        raise SystemExit(f"{case.text}: this job runs only with --device cuda")
    return pytorch()


def short_time(case: Case, device: str) -> Race:
    torch = pytorch()
    like = {"dtype": getattr(torch, case.real_dtype.name), "device": device}
    options = {"n_fft": case.taps[0], "hop_length": case.hop, "window": torch.hann_window(case.taps[0], **like)}
    forward = partial(torch.stft, return_complex=True, **options)
    x = torch.randn(case.shape, **like)
    if case.kind == "istft":
        x = forward(x)
    theirs = partial(forward, x) if case.kind == "stft" else partial(torch.istft, x, **options)
    ours = partial(getattr(signal, case.kind), x, workers=1, **options)
    difference = check_agreement(case.text, ours(), theirs(), case.tolerance)
    return Race(ours, {"PyTorch": theirs}, difference, getattr(torch, device).synchronize)


def prepared(case: Case, device: str) -> Race:
    """Causal convolutions are real, and circular ones complex."""
    torch, is_causal = pytorch_for(case, device), case.kind == "causal"
    real = getattr(torch, case.real_dtype.name)
    dtype = real if is_causal else real.to_complex()
    x, h = (torch.randn(shape, dtype=dtype, device=device) for shape in (case.shape, case.filter_shape))
    lengths = [2 * n for n in case.n] if is_causal else case.n
    pair = (torch.fft.rfftn, torch.fft.irfftn) if is_causal else (torch.fft.fftn, torch.fft.ifftn)
    forward, inverse = (partial(function, s=lengths, dim=case.axes) for function in pair)
    spectrum, first = forward(h), (..., *map(slice, case.n))

    def theirs() -> Any:
        return inverse(forward(x) * spectrum)[first]

    ours = partial(signal.Convolution(x, h, "causal" if is_causal else "circular", case.axes), x)
    difference = check_agreement(case.text, ours(), theirs(), case.tolerance)
    return Race(ours, {"PyTorch": theirs}, difference, torch.cuda.synchronize)


def half(case: Case, device: str) -> Race:
    torch = pytorch_for(case, device)
    warnings.filterwarnings("ignore", "ComplexHalf support")
    x = (torch.rand(case.shape, dtype=torch.complex64, device=device) - (0.5 + 0.5j)).to(torch.complex32)
    ours = partial(fft.fftn, x, axes=case.axes, dtype=x.dtype)
    # cuFFT also computes in half precision, so its result is too coarse a reference.
    reference = torch.fft.fftn(x.to(torch.complex64), dim=case.axes)
    difference = check_agreement(case.text, ours().to(torch.complex64), reference, HALF_TOLERANCE)
    return Race(ours, {"PyTorch": partial(torch.fft.fftn, x, dim=case.axes)}, difference, torch.cuda.synchronize)


# For the first word of a case: the group whose mean it counts in, and what sets up its race.
JOBS = {
    **{f"{name}{type}": ("DCT and DST", real_to_real) for name in ("dct", "dst") for type in (1, 2, 3, 4)},
    "half": ("half", half),
    "causal": ("causal", prepared),
    "circular": ("circular", prepared),
    "same": ("same", same),
    "stft": ("stft", short_time),
    "istft": ("istft", short_time),
    "centered": ("centered", step_jobs.centered),
    "coils": ("coils", step_jobs.coils),
    "derivative": ("derivative", step_jobs.derivative),
    "dealias": ("dealias", step_jobs.round_trip),
    "operator": ("operator", step_jobs.round_trip),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=list(LISTS), default="cpu")
    parser.add_argument(
        "cases", nargs="*", type=Case, help='such as "dct2 8x8 b4096"; default: the list for the device'
    )
    arguments = parser.parse_args()
    speeds = defaultdict(list)
    print("# case\tdifference\tours_us\tand for each rival: its name, its_us, our speed beside it")
    listed = [case for name in LISTS[arguments.device] for case in read_cases(Path(__file__).with_name(name))]
    for case in arguments.cases or listed:
        if case.kind not in JOBS:
            parser.error(f"{case.text}: the job must be one of {', '.join(JOBS)}")
        group, set_up = JOBS[case.kind]
        race = set_up(case, arguments.device)
        ours, *others = median_seconds([race.ours, *race.rivals.values()], race.wait)
        row = f"{case.text}\t{race.difference:.1e}\t{1e6 * ours:.1f}"
        for rival, theirs in zip(race.rivals, others, strict=True):
            speeds[group, rival].append(theirs / ours)
            row += f"\t{rival}\t{1e6 * theirs:.1f}\t{theirs / ours:.2f}"
        print(row, flush=True)
    for (group, rival), ratios in speeds.items():
        print(
            f"{group} beside {rival}: geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}"
        )


if __name__ == "__main__":
    main()
