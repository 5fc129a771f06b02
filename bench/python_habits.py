#!/usr/bin/env python3
"""Time brimstone.fft beside scipy.fft, one thread each, on lengths that are used once and on awkward layouts."""

import functools
import itertools
import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import scipy.fft
from timing import check_agreement, median_seconds

import brimstone

CALLS = [("fft", "complex64"), ("fft", "complex128"), ("rfft", "float32"), ("rfft", "float64")]
OTHER_CALLS = [("irfft", "complex64"), ("dct", "float32"), ("dct", "float64")]
LENGTHS_OF_EACH_SIZE = {1_000: 20, 3_000: 10, 10_000: 6, 100_000: 2, 1_000_000: 1}


def noise(shape: tuple[int, ...], dtype: str, order: Any = "C") -> Any:
    return np.random.default_rng(0).random(shape).astype(dtype, order)


def is_prime(n: int) -> bool:
    return all(n % factor for factor in range(2, math.isqrt(n) + 1))


def kind_of(n: int) -> str:
    if scipy.fft.next_fast_len(n) == n:
        return "smooth"
    return "prime" if is_prime(n) else "twice a prime" if n % 2 == 0 and is_prime(n // 2) else "other"


def first_speeds(lengths: list[int]) -> Iterator[float]:
    for (name, dtype), n in itertools.product(CALLS, lengths):
        x, seconds = noise((n,), dtype), []
        for module in (scipy, brimstone):
            start = time.perf_counter()
            getattr(module.fft, name)(x, workers=1)
            seconds.append(time.perf_counter() - start)
        yield seconds[0] / seconds[1]


def layout_speeds(
    shapes: Sequence[tuple[int, ...]],
    axes: tuple[int, ...],
    view: Callable[[Any], Any] = np.asarray,
    functions: list[tuple[str, str]] = CALLS,
) -> Iterator[float]:
    for (name, dtype), shape in itertools.product(functions, shapes):
        x = view(noise(shape, dtype))
        options = {"s": [x.shape[axis] for axis in axes], "axes": axes, "workers": 1}
        calls = [functools.partial(getattr(m.fft, name + "n"), x, **options) for m in (brimstone, scipy)]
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
        for kind in ("smooth", "prime", "twice a prime", "other"):
            lengths = itertools.islice((n for n in itertools.count(start) if kind_of(n) == kind), count)
            report(f"once, from {start}: {kind}", first_speeds(list(lengths)))
    for channels in (2, 8):
        report(f"axis 0 of (N, {channels})", layout_speeds([(n, channels) for n in (4096, 65536, 100_000)], (0,)))
    report("its inverses and DCTs", layout_speeds([(4096, 12), (65536, 8)], (0,), functions=OTHER_CALLS))
    report("axis 0 of many long channels", layout_speeds([(10_000, 64), (16384, 128)], (0,)))
    report("Fortran-ordered images", layout_speeds([(512, 512), (480, 640)], (0, 1), np.asfortranarray))
    report("long Fortran-ordered images", layout_speeds([(12, 65536), (16384, 100)], (0, 1), np.asfortranarray))
    report("Fortran-ordered volumes", layout_speeds([(64, 64, 64)], (0, 1, 2), np.asfortranarray))
    report("(H, W, 3) pictures", layout_speeds([(512, 512, 3), (480, 640, 3)], (0, 1)))
    report("a batch between the axes", layout_speeds([(256, 1024, 3), (64, 256, 8)], (0, 2)))
    report("reversed rows", layout_speeds([(4096, 16), (512, 128)], (1,), np.fliplr))
    report("batches of tiny images", layout_speeds([(4000, 3, 3)], (1, 2)))


if __name__ == "__main__":
    main()
