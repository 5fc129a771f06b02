"""Recordings as radio programs save them: what their names and chunks say, and that options win."""

import struct
from pathlib import Path

import numpy as np
import pytest
from samples import DATA, MONO, as_complex, assert_close, chunk, format_chunk, kiwi_wav, noise, riff, welch

IQ = as_complex(MONO) / 2**15


def stereo(*chunks):
    return riff(format_chunk(2, 16), *chunks, chunk(b"data", DATA))


def auxi(center):
    time = struct.pack("<8H", 2024, 1, 1, 1, 12, 0, 0, 0)
    return chunk(b"auxi", time + time + struct.pack("<2I", center, 8000) + bytes(124))


def assert_spectrum(brimstone, words, x, rate, center, **options):
    frequencies, density = np.loadtxt(brimstone(words, **options).splitlines()[1:], delimiter=",").T
    expected = welch(x, fs=rate)
    np.testing.assert_allclose(frequencies, expected[0] + center, rtol=1e-14)
    assert_close(density.astype("f4"), expected[1])


@pytest.mark.parametrize(
    ("name", "dtype", "rate", "center"),
    [
        ("gqrx_20240101_120000_100100000_1800000_fc.raw", "<f4", 1.8e6, 100.1e6),
        ("g001_433.92M_250k.cu8", "u1", 250e3, 433.92e6),
        ("door_868MHz_1.024Msps.cs16", "<i2", 1.024e6, 868e6),
        ("RTL-SDR-20250510_080358-433_92MHz-2_4MSps-1MHz.complex16s", "i1", 2.4e6, 433.92e6),
        ("tone_1kHz.complex32s", "<i2", 1, 0),
        ("noise_100k.complex16u", "u1", 1, 0),
        ("plain.complex", "<f4", 1, 0),
    ],
)
def test_a_raw_files_name_gives_type_rate_and_centre(brimstone, name, dtype, rate, center):
    stored = noise(1024, dtype)
    zero, full_scale = {"u1": (127.5, 128), "i1": (0, 128), "<i2": (0, 2**15), "<f4": (0, 1)}[dtype]
    x = as_complex(stored - np.float64(zero)) / full_scale
    Path("5M_1k").mkdir()
    stored.tofile(f"5M_1k/{name}")
    assert_spectrum(brimstone, f"psd 5M_1k/{name} -", x, rate, center, note=center and f"around {center:.0f} Hz")
    assert_spectrum(brimstone, f"psd 5M_1k/{name} - --rate 9 --center 3", x, 9, 3, note="gqrx" in name and "is cf32\n")


@pytest.mark.parametrize(
    ("name", "content", "center"),
    [
        ("SDRSharp_20240101_120000Z_100100000Hz_IQ.wav", stereo(), 100.1e6),
        ("HDSDR_20240101_120000Z_7100kHz_RF.wav", stereo(auxi(7_100_000)), 7.1e6),
        ("baseband_5800000000Hz_12-00-00_01-01-2024.wav", stereo(auxi(5_800_000_000 % 2**32)), 5.8e9),
        ("renamed.wav", stereo(auxi(3_000_000_000)), 3e9),
        ("20240101T120000Z_10000000_iq.wav", kiwi_wav(DATA, 400), 10e6),
        ("renamed.wav", kiwi_wav(DATA, 400), 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_radios_wav_is_iq_around_its_centre(brimstone, name, content, center):
    Path(name).write_bytes(content)
    assert_spectrum(brimstone, f"psd {name} -", IQ, 8000, center, note="is I/Q")
    assert_spectrum(brimstone, f"psd {name} - --iq --center 5", IQ, 8000, 5)
    assert_spectrum(brimstone, f"psd {name} - --channel 1", IQ.imag, 8000, 0)


@pytest.mark.parametrize("chunks", [[], [chunk(b"auxi", ('<?xml version="1.0"?>' * 2).encode("utf-16-le"))]])
def test_a_frequency_in_the_name_of_plain_sound_means_nothing(brimstone, chunks):
    Path("tone_440Hz_48k.wav").write_bytes(stereo(*chunks))
    brimstone.refuses("psd tone_440Hz_48k.wav -", "has 2 channels")
    assert_spectrum(brimstone, "psd tone_440Hz_48k.wav - --iq", IQ, 8000, 0)


def test_a_kiwisdr_wav_that_is_cut_damaged_or_piped_says_so(brimstone, holds):
    content = kiwi_wav(DATA, 400)
    Path("in.wav").write_bytes(content[:-9])
    holds("in.wav --iq", IQ[:-3], 8000, warning="truncated")
    Path("in.wav").write_bytes(content[:500] + content[501:])
    brimstone.refuses("psd in.wav out.npy", "damaged")
    brimstone.refuses("psd - out.npy", "KiwiSDR", input=content)


@pytest.mark.parametrize(("name", "dtype"), [("s16le", "<i2"), ("s16be", ">i2"), ("f32le", "<f4")])
def test_raw_types_may_have_ffmpegs_names(holds, name, dtype):
    holds(f"- --format {name}", MONO / (1 if name[0] == "f" else 2**15), input=MONO.astype(dtype).tobytes())
