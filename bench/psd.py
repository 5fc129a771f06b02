"""Times `brimstone psd` against scipy.signal.welch on a ci16 file, and finds its peak memory on a larger one.

python bench/psd.py [COMMAND] [--megabytes 256]
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import numpy.typing as npt
import scipy.signal

ROUNDS = 5
LARGER = 10


def write_recording(path: Path, megabytes: int) -> None:
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        for _ in range(megabytes):
            random.integers(-2000, 2000, 1 << 19, np.int16).tofile(file)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes(command: list[str]) -> float:
    """The kernel's high-water mark, as last seen while the command ran. getrusage would count this process's too."""
    kilobytes = 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                kilobytes = int(line.split()[1]) if line.startswith("VmHWM") else kilobytes
            time.sleep(0.005)
    if process.returncode != 0:
        raise SystemExit("the command failed")
    return kilobytes / 1024


def welch(recording: Path) -> tuple[npt.NDArray[np.float64], float]:
    """The spectrum, and the seconds spent in welch alone: reading and conversion are not counted against it."""
    samples = (np.fromfile(recording, np.int16) / np.float32(32768)).view(np.complex64)
    start = time.perf_counter()
    _, density = scipy.signal.welch(samples, detrend=False, return_onesided=False)
    return np.fft.fftshift(density), time.perf_counter() - start


def measure(program: str, megabytes: int, folder: Path) -> None:
    recording, result = folder / "in.ci16", folder / "out.npy"
    command = [program, "psd", str(recording), str(result), "--device", "cpu"]

    write_recording(recording, megabytes)
    ours = statistics.median(seconds(lambda: subprocess.run(command, check=True)) for _ in range(ROUNDS))
    expected, theirs = welch(recording)
    difference = np.abs(np.load(result) / expected - 1).max()
    print(f"{megabytes} MB: brimstone psd {ours:.3f} s, scipy {scipy.__version__} welch {theirs:.2f} s")
    print(f"{theirs / ours:.1f}x as fast; the bins differ by at most {difference:.1e}")
    if not difference < 1e-3:
        raise SystemExit("the results disagree")

    write_recording(recording, LARGER * megabytes)
    print(f"{LARGER * megabytes} MB: brimstone psd peaks at {peak_megabytes(command):.1f} MB of memory")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", default="build/brimstone")
    parser.add_argument("--megabytes", type=int, default=256)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.command, arguments.megabytes, Path(scratch))
