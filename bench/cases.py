"""The lists of cases, for the benchmarks in Python."""

from pathlib import Path

import numpy as np


class Case:
    """A line such as "r2c 128x128 b4096 f64"."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.kind, lengths, *words = text.split()
        numbers = {word[0]: word[1:] for word in words}
        self.n, self.taps = (
            [int(length) for length in part.split("x")] for part in (lengths, numbers.get("t", lengths))
        )
        channels = [int(numbers["c"])] if "c" in numbers else []
        self.shape = (int(numbers.get("b", 1)), *channels, *self.n)
        self.filter_shape = (1, *channels, *self.taps)
        self.hop = int(numbers.get("h", 1))
        self.axes = tuple(range(len(self.shape) - len(self.n), len(self.shape)))
        self.real_dtype = np.dtype("f8" if "f64" in words else "f4")
        self.tolerance = 4e-15 if "f64" in words else 2e-6  # between the results of two libraries


def read_cases(path: Path) -> list[Case]:
    """What follows a tab is a comment."""
    return [Case(line.split("\t")[0]) for line in path.read_text().splitlines() if line[:1].isalpha()]
