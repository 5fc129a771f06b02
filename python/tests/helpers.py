import subprocess
import sys
import textwrap
import tracemalloc

import numpy as np

from brimstone._planner import FUNCTIONS

NAMES = [name for name in FUNCTIONS if "fft" in name]
R2R_NAMES = [name for name in FUNCTIONS if "fft" not in name]


def random(shape, dtype):
    rng = np.random.default_rng(1)
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def input_for(name, shape, double=False):
    real = name.startswith(("rfft", "ihfft"))
    return random(shape, (("f4", "f8") if real else ("c8", "c16"))[double])


def run_program(source, **options):
    """Run it in a process of its own, where a hang or an abort fails only this test. Return what it printed."""
    imports = "import numpy as np, brimstone\nfrom brimstone import fft, plan_cache\n"
    command = [sys.executable, "-c", imports + textwrap.dedent(source)]
    return subprocess.run(command, check=True, timeout=120, stdout=subprocess.PIPE, text=True, **options).stdout


def peak_bytes_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def assert_rounded(ours, theirs, dtype):
    """`ours` was stored as a half-precision type of this name."""
    assert ours.shape == theirs.shape
    assert np.linalg.norm(ours - theirs) <= (4e-3 if dtype == "bfloat16" else 5e-4) * np.linalg.norm(theirs)


def assert_hermitian(spectrum, axes):
    np.testing.assert_array_equal(np.roll(np.flip(spectrum, axes), 1, axes), spectrum.conj())


def assert_close(ours, theirs):
    """Both are rounded, so they may differ by twice what either may be from the exact result."""
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    limit = 2 * (4e-7 if ours.real.dtype == np.float32 else 1e-15)
    assert np.linalg.norm(ours - theirs) <= limit * np.linalg.norm(theirs)


def assert_convolved(ours, exact, dtype):
    assert (ours.shape, ours.dtype) == (exact.shape, dtype)
    limit = 1e-6 if ours.real.dtype == np.float32 else 3e-15
    assert np.linalg.norm(ours - exact) <= limit * np.linalg.norm(exact)
