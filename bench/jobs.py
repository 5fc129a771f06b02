#!/usr/bin/env python3
"""Time whole jobs from Python beside the library that people use for each. Every call allocates its result.

DCTs and DSTs run beside scipy.fft (one thread each) or CuPy, and beside our own R2C of that shape. FFTs in half
precision run beside PyTorch, which calls cuFFT.
"""

import argparse
import importlib
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cases import Case, read_cases
from timing import check_agreement, median_seconds

from brimstone import fft

LISTS = {"cpu": "r2r.txt", "cuda": "jobs.txt"}
HALF_TOLERANCE = 5e-4


class Race(NamedTuple):
    ours: Callable[[], Any]
    rivals: Mapping[str, Callable[[], Any]]  # each under what it is, such as "CuPy"
    difference: float  # of our result from a reference
    wait: Callable[[], Any]


def real_to_real(case: Case, on_gpu: bool) -> Race:
    name, options = f"{case.kind[:3]}n", {"type": int(case.kind[3]), "axes": case.axes}
    if on_gpu:
        cupy = importlib.import_module("cupy")
        x = cupy.random.default_rng(0).random(case.shape, case.real_dtype) - 0.5
        peer, wait = "CuPy", cupy.cuda.runtime.deviceSynchronize
    else:
        x = np.random.default_rng(0).random(case.shape, case.real_dtype) - 0.5
        peer, wait = "SciPy", lambda: None
    ours = partial(getattr(fft, name), x, workers=1, **options)
    theirs = partial(getattr(importlib.import_module("cupyx.scipy.fft" if on_gpu else "scipy.fft"), name), x, **options)
    rivals = {peer: theirs, "our R2C": partial(fft.rfftn, x, axes=case.axes, workers=1)}
    return Race(ours, rivals, check_agreement(case.text, ours(), theirs(), case.tolerance), wait)


def half(case: Case, on_gpu: bool) -> Race:
    if not on_gpu:
        raise SystemExit(f"{case.text}: PyTorch transforms half precision only on a GPU")
    torch = importlib.import_module("torch")
    warnings.filterwarnings("ignore", "ComplexHalf support")
    torch.manual_seed(0)
    x = (torch.rand(case.shape, dtype=torch.complex64, device="cuda") - (0.5 + 0.5j)).to(torch.complex32)
    ours = partial(fft.fftn, x, axes=case.axes, dtype=x.dtype)
    # cuFFT also computes in half precision, so its result is too coarse a reference.
    reference = torch.fft.fftn(x.to(torch.complex64), dim=case.axes)
    difference = check_agreement(case.text, ours().to(torch.complex64), reference, HALF_TOLERANCE)
    return Race(ours, {"PyTorch": partial(torch.fft.fftn, x, dim=case.axes)}, difference, torch.cuda.synchronize)


# For the first word of a case: the group whose mean it counts in, and what sets up its race.
JOBS = {
    **{f"{name}{type}": ("DCT and DST", real_to_real) for name in ("dct", "dst") for type in (1, 2, 3, 4)},
    "half": ("half", half),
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
    for case in arguments.cases or read_cases(Path(__file__).with_name(LISTS[arguments.device])):
        if case.kind not in JOBS:
            parser.error(f"{case.text}: the job must be one of {', '.join(JOBS)}")
        group, set_up = JOBS[case.kind]
        race = set_up(case, arguments.device == "cuda")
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
