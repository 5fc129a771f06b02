#!/usr/bin/env python3
"""Time brimstone.fft beside scipy.fft, one thread each, on lengths that are used once and on awkward layouts."""

import functools
import itertools
import statistics
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.fft
from timing import check_agreement, median_seconds

import brimstone

CALLS = [("fft", "complex64"), ("fft", "complex128"), ("rfft", "float32"), ("rfft", "float64")]
LENGTHS_OF_EACH_SIZE = {1_000: 40, 3_000: 20, 10_000: 10, 100_000: 4, 1_000_000: 2}


def noise(shape: tuple[int, ...], dtype: str, order: Any = "C") -> Any:
    return np.random.default_rng(0).random(shape).astype(dtype, order)


def first_speeds(lengths: list[int]) -> Iterator[float]:
    for (name, dtype), n in itertools.product(CALLS, lengths):
        x, seconds = noise((n,), dtype), []
        for module in (scipy, brimstone):
            start = time.perf_counter()
            getattr(module.fft, name)(x, workers=1)
            seconds.append(time.perf_counter() - start)
        yield seconds[0] / seconds[1]


def layout_speeds(shapes: list[tuple[int, ...]], axes: tuple[int, ...], order: str = "C") -> Iterator[float]:
    for (name, dtype), shape in itertools.product(CALLS, shapes):
        x = noise(shape, dtype, order)
        calls = [functools.partial(getattr(m.fft, name + "n"), x, axes=axes, workers=1) for m in (brimstone, scipy)]
        check_agreement(f"{name} {shape}", calls[0](), calls[1](), 1e-5)
        ours, theirs = median_seconds(calls, lambda: None)
        yield theirs / ours


def report(case: str, speeds: Iterator[float]) -> None:
    listed = list(speeds)
    print(f"{case}\t{statistics.geometric_mean(listed):.2f}\t{min(listed):.2f}", flush=True)


def main() -> None:
    print("# case\tgeometric mean\tleast")
    list(first_speeds([300, 307]))  # loads both libraries' code
    for start, count in LENGTHS_OF_EACH_SIZE.items():
        for kind, smooth in (("smooth", True), ("other", False)):
            lengths = (n for n in itertools.count(start) if (scipy.fft.next_fast_len(n) == n) == smooth)
            report(f"once, {kind} lengths from {start}", first_speeds(list(itertools.islice(lengths, count))))
    for channels in (2, 8):
        report(f"axis 0 of (N, {channels})", layout_speeds([(n, channels) for n in (4096, 65536, 100_000)], (0,)))
    report("Fortran-ordered images", layout_speeds([(512, 512), (480, 640)], (0, 1), "F"))
    report("(H, W, 3) pictures", layout_speeds([(512, 512, 3), (480, 640, 3)], (0, 1)))


if __name__ == "__main__":
    main()
