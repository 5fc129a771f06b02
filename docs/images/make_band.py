"""Writes two seconds of an imaginary radio band as ci16 samples at 2.4 MHz: make_band.py OUT.ci16."""

import sys

import numpy as np
import numpy.typing as npt

RATE = 2.4e6
Samples = npt.NDArray[np.complex128]
Values = npt.NDArray[np.float64]

random = np.random.default_rng(0)
t = np.arange(int(2 * RATE)) / RATE


def tone(hertz: Values) -> Samples:
    return np.asarray(np.exp(2j * np.pi * np.cumsum(hertz) / RATE))


def burst(start: float, length: float) -> Values:
    """1 for that long, with edges soft enough not to splatter."""
    edge = np.clip(np.minimum(t - start, start + length - t) / 0.002, 0, 1)
    return np.asarray(np.sin(np.pi / 2 * edge) ** 2)


def noise(center: float = 0, width: float = RATE) -> Samples:
    spectrum = random.standard_normal(t.size) + 1j * random.standard_normal(t.size)
    return np.fft.ifft(spectrum * (np.abs(np.fft.fftfreq(t.size, 1 / RATE) - center) <= width / 2), norm="ortho")


def morse(code: str, unit: float) -> Values:
    keyed = "".join({".": "10", "-": "1110", " ": "00"}[mark] for mark in code)
    return np.asarray(np.array([float(key) for key in keyed.ljust(int(2 / unit) + 1, "0")])[(t / unit).astype(int)])


def band() -> Samples:
    voice = np.sin(2 * np.pi * 3.1 * t + 2.5 * np.sin(2 * np.pi * 1.3 * t)) * (
        0.65 + 0.35 * np.cos(2 * np.pi * 0.9 * t)
    )
    keying = np.convolve(morse("   -... .-. .. -- ... - --- -. .", 0.0205)[::100], np.hanning(99) / 49, "same")
    signal = noise() + 110 * tone(850e3 + 130e3 * voice) + 70 * keying.repeat(100) * tone(np.full(t.size, 560e3))
    for start, direction in [(0.08, 1), (0.72, 1), (1.36, -1)]:
        signal += 150 * burst(start, 0.56) * tone(190e3 + direction * 440e3 * ((t - start) / 0.14 % 1 - 0.5))
    for hop, channel in enumerate(random.permutation(np.arange(20) % 6)):
        signal += random.uniform(15, 90) * burst(0.1 * hop + 0.01, 0.08) * noise(-620e3 + 85e3 * channel, 55e3)
    return signal + 22 * noise(-920e3, 300e3) * (burst(0.15, 0.5) + 0.4 * burst(0.8, 0.25) + 1.8 * burst(1.2, 0.65))


if __name__ == "__main__":
    (60 * band()).view(np.float64).round().astype("<i2").tofile(sys.argv[1])
