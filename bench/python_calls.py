#!/usr/bin/env python3
"""Time brimstone.fft beside scipy.fft (one thread each) or, on a GPU, torch.fft. Each call allocates its result."""

import argparse
import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import brimstone

FUNCTIONS = {"c2c": "fft", "r2c": "rfft", "c2r": "irfft"}
ROUNDS = 9
SAMPLE_SECONDS = 0.02


def read_cases(path: Path) -> list[str]:
    return [line.split("\t")[0] for line in path.read_text().splitlines() if line[:3] in FUNCTIONS]


def make_call(case: str) -> tuple[str, Any, dict[str, Any]]:
    """Return the function's name, its input and its other arguments."""
    kind, lengths, *words = case.split()
    n = [int(length) for length in lengths.split("x")]
    batch = next((int(word[1:]) for word in words if word[0] == "b"), 1)
    real = np.dtype("f8" if "f64" in words else "f4")
    shape = [batch, *n[:-1], {"c2c": 2 * n[-1], "r2c": n[-1], "c2r": 2 * (n[-1] // 2 + 1)}[kind]]
    x = np.random.default_rng(0).random(shape, real) - 0.5
    if kind != "r2c":
        x = x.view(np.result_type(real, np.complex64))
    if kind == "c2r":
        x[..., [0, -1]] = 0  # which makes it Hermitian, as cuFFT needs
    return (FUNCTIONS[kind], x, {"n": n[0]}) if len(n) == 1 else (FUNCTIONS[kind] + "n", x, {"s": n})


def median_seconds(calls: list[Callable[[], Any]], wait: Callable[[], Any]) -> list[float]:
    def sample(call: Callable[[], Any], repeats: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        return (time.perf_counter() - start) / repeats

    repeats = [1 + int(SAMPLE_SECONDS / sample(call, 2)) for call in calls]
    rounds = [list(map(sample, calls, repeats)) for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def measure(case: str, on_gpu: bool) -> list[float]:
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
    difference = float((abs(ours - theirs) ** 2).sum() / (abs(theirs) ** 2).sum()) ** 0.5
    if not difference < (4e-15 if "f64" in case else 2e-6):
        sys.exit(f"{case}: the results differ by {difference:.1e}")
    return median_seconds(calls, peer.cuda.synchronize if on_gpu else lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("cases", nargs="*", help='such as "r2c 128x128 b4096"; default: the list for the device')
    arguments = parser.parse_args()
    speeds = []
    print("# case\tours_us\tpeer_us\tspeed")
    for case in arguments.cases or read_cases(Path(__file__).with_name(f"{arguments.device}.txt")):
        ours, theirs = measure(case, arguments.device == "cuda")
        speeds.append(theirs / ours)
        print(f"{case}\t{1e6 * ours:.2f}\t{1e6 * theirs:.2f}\t{speeds[-1]:.2f}", flush=True)
    print(f"geometric mean\t{statistics.geometric_mean(speeds):.2f}")


if __name__ == "__main__":
    main()
