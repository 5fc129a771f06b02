"""The part of the ducc peer that runs in Python: it binds a case's arrays to one call."""

from collections.abc import Callable
from functools import partial

import ducc0
import numpy as np

VERSION: str = ducc0.__version__

# In the order of brim_kind, and of brim_r2r from BRIM_DCT1 on.
KINDS = ["c2c", "r2c", "c2r", "r2r"]
R2R = [
    *(partial(function, type=number) for function in (ducc0.fft.dct, ducc0.fft.dst) for number in (1, 2, 3, 4)),
    partial(ducc0.fft.r2r_fftw, forward=True),
    partial(ducc0.fft.r2r_fftw, forward=False),
    ducc0.fft.separable_fht,
]


def bind(
    kind: int,
    r2r: int,
    forward: bool,
    size: int,
    threads: int,
    shape: list[int],
    source: memoryview,
    target: memoryview,
) -> Callable[[], object]:
    """`size` is the bytes in a number, and `shape` the batch and then the lengths."""
    name = KINDS[kind]
    real = partial(np.frombuffer, dtype=f"f{size}")
    spectrum = partial(np.frombuffer, dtype=f"c{2 * size}")
    a = (real if name in ("r2c", "r2r") else spectrum)(source).reshape(*shape[:-1], -1)
    out = (real if name in ("c2r", "r2r") else spectrum)(target).reshape(*shape[:-1], -1)
    common = {"axes": list(range(1, len(shape))), "out": out, "nthreads": threads}
    if name == "r2r":
        return partial(R2R[r2r - 1], a, **common)
    if name == "c2r":
        common |= {"lastsize": shape[-1], "allow_overwriting_input": True}
    return partial(getattr(ducc0.fft, name), a, forward=forward, **common)
