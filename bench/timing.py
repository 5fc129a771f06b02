"""Timing Python calls beside one another, and checking that they agree."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

ROUNDS = 9
SAMPLE_SECONDS = 0.02


class Race(NamedTuple):
    ours: Callable[[], Any]
    rivals: Mapping[str, Callable[[], Any]]  # each under what it is, such as "CuPy"
    difference: float  # of our result from a reference
    wait: Callable[[], Any]


def pytorch() -> Any:
    torch = importlib.import_module("torch")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    return torch


def median_seconds(calls: Sequence[Callable[[], Any]], wait: Callable[[], Any]) -> list[float]:
    def sample(call: Callable[[], Any], repeats: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        return (time.perf_counter() - start) / repeats

    for call in calls:
        call()  # the first may plan or compile
    repeats = [1 + int(SAMPLE_SECONDS / sample(call, 2)) for call in calls]
    rounds = [list(map(sample, calls, repeats)) for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def check_agreement(case: str, ours: Any, theirs: Any, tolerance: float) -> float:
    """Return the relative L2 difference of two arrays of any one library, or exit if it is too large."""
    difference = float((abs(ours - theirs) ** 2).sum() / (abs(theirs) ** 2).sum()) ** 0.5
    if not difference < tolerance:
        sys.exit(f"{case}: the results differ by {difference:.1e}")
    return float(difference)
