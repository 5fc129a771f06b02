#!/usr/bin/env python3
"""Time brimstone.fft beside scipy.fft (one thread each) or, on a GPU, torch.fft. Each call allocates its result."""

import argparse
import functools
import importlib
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case, read_cases
from timing import check_agreement, median_seconds

import brimstone

FUNCTIONS = {"c2c": "fft", "r2c": "rfft", "c2r": "irfft"}


def make_call(case: Case) -> tuple[str, Any, dict[str, Any]]:
    """Return the function's name, its input and its other arguments."""
    kind, n, real = case.kind, case.n, case.real_dtype
    shape = [*case.shape[:-1], {"c2c": 2 * n[-1], "r2c": n[-1], "c2r": 2 * (n[-1] // 2 + 1)}[kind]]
    x = np.random.default_rng(0).random(shape, real) - 0.5
    if kind != "r2c":
        x = x.view(np.result_type(real, np.complex64))
    if kind == "c2r":
        x[..., [0, -1]] = 0  # which makes it Hermitian, as cuFFT needs
    return (FUNCTIONS[kind], x, {"n": n[0]}) if len(n) == 1 else (FUNCTIONS[kind] + "n", x, {"s": n})


def measure(case: Case, on_gpu: bool) -> list[float]:
    name, x, arguments = make_call(case)
    peer = importlib.import_module("torch" if on_gpu else "scipy")
    if on_gpu:
        x = peer.from_numpy(x).cuda()
    else:
        arguments["workers"] = 1
    calls: list[Callable[[], Any]] = [
        functools.partial(getattr(module.fft, name), x, **arguments) for module in (brimstone, peer)
    ]
    ours, theirs = (call() for call in calls)
    check_agreement(case.text, ours, theirs, case.tolerance)
    return median_seconds(calls, peer.cuda.synchronize if on_gpu else lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "cases", nargs="*", type=Case, help='such as "r2c 128x128 b4096"; default: the list for the device'
    )
    arguments = parser.parse_args()
    speeds = []
    print("# case\tours_us\tpeer_us\tspeed")
    listed = read_cases(Path(__file__).with_name(f"{arguments.device}.txt"))
    for case in arguments.cases or [case for case in listed if case.kind in FUNCTIONS]:
        ours, theirs = measure(case, arguments.device == "cuda")
        speeds.append(theirs / ours)
        print(f"{case.text}\t{1e6 * ours:.2f}\t{1e6 * theirs:.2f}\t{speeds[-1]:.2f}", flush=True)
    print(f"geometric mean\t{statistics.geometric_mean(speeds):.2f}")


if __name__ == "__main__":
    main()
