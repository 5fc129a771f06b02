"""filter: its response, its timing, and the files that it writes."""

import json
import signal
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal
from samples import as_complex, assert_close, noise, widened, write_sigmf


def filtered(brimstone, x, words):
    np.save("in.npy", x)
    brimstone(f"filter in.npy out.npy {words}")
    return np.load("out.npy")


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("f8", 0, 0.1), ("f8", 0.2, 0.21), ("f8", 0.002, 0.3), ("f8", 0.3, 0.5), ("f8", 0.1, 0.47), ("c16", -0.31, -0.3)],
)
def test_the_band_has_unit_gain_and_no_delay_and_the_rest_is_80_db_down(brimstone, dtype, low, high):
    x = np.zeros(1 << 16, dtype)
    x[x.size // 2] = 1
    shift = (low + high) / 2 * (dtype == "c16")
    response = np.fft.fft(np.fft.ifftshift(filtered(brimstone, x, f"--band {low},{high}")))
    response *= np.exp(2j * np.pi * shift * (x.size // 2))
    f = np.fft.fftfreq(x.size) + shift if shift else abs(np.fft.fftfreq(x.size))
    transition = min(0.1 * (high - low), abs(low) or 1)
    assert abs(response[(f >= low) & (f <= high)] - 1).max() < 1e-4
    assert abs(response[(f <= low - transition) | (f >= high + transition)]).max() < 1e-4


@pytest.mark.parametrize(("count", "decimation"), [(1, 1), (30, 1), (31, 7), (2001, 3)])
@pytest.mark.parametrize(("dtype", "length"), [("f4", 50_000), ("c16", 50_001), ("f8", 5)])
def test_given_taps_convolve_about_their_middle(brimstone, device, count, decimation, dtype, length):
    x, taps = noise(length, dtype), noise(count + 9, dtype)[9:]
    np.save("taps.npy", taps)
    result = filtered(brimstone, x, f"--taps taps.npy --decimate {decimation} --device {device}")
    assert result.dtype == dtype
    assert_close(result, np.convolve(widened(x), taps)[(count - 1) // 2 :][:length:decimation])


def test_taps_may_be_text(brimstone):
    Path("taps.txt").write_text(" 1, 2.5e0\r\n-1\n")
    np.testing.assert_allclose(filtered(brimstone, np.array([0.0, 1, 0]), "--taps taps.txt"), [1, 2.5, -1])


def radio():
    """A tone 1 kHz above 100.2 MHz and a neighbour, at 1 MS/s around 100 MHz, as cu8."""
    t = np.arange(200_001) / 1e6
    x = 0.4 * np.exp(2j * np.pi * 201e3 * t) + 0.5 * np.exp(2j * np.pi * 213e3 * t)
    return (x.view("f8") * 128 + 127.5).round().astype("u1").tobytes()


RADIO = "--format cu8 --rate 1M --center 100M --band 100.19M,100.21M --decimate 40"


def assert_is_the_tone(x):
    assert x.size == 5001
    assert abs(x - 0.4 * np.exp(2j * np.pi * 1e3 * np.arange(x.size) / 25e3))[50:-50].max() < 2e-3


@pytest.mark.parametrize("name", ["out.sigmf", "out.sigmf-meta", "out.sigmf-data", "out.wav"])
def test_a_cut_signal_keeps_its_frequency_through_the_file(brimstone, device, name):
    Path("in").write_bytes(radio())
    brimstone(f"filter in {name} {RADIO} --device {device}")
    peaks = brimstone(f"psd {name} - --peaks 1", note="wav" in name and "around 100200000 Hz")
    assert float(peaks.splitlines()[1].split(",")[0]) == pytest.approx(100.201e6, abs=3)
    if name == "out.wav":
        with pytest.warns(scipy.io.wavfile.WavFileWarning, match="not understood"):
            rate, pairs = scipy.io.wavfile.read(name)
        assert rate == 25000
        assert_is_the_tone(as_complex(pairs))
        return
    if name == "out.sigmf":
        with tarfile.open(name) as archive:
            for member in archive:
                Path(Path(member.name).name).write_bytes(archive.extractfile(member).read())
    metadata = json.loads(Path("out.sigmf-meta").read_text())
    assert metadata["global"] == {"core:version": "1.2.0", "core:datatype": "cf32_le", "core:sample_rate": 25000}
    assert metadata["captures"] == [{"core:sample_start": 0, "core:frequency": 100.2e6}]
    assert_is_the_tone(np.fromfile("out.sigmf-data", "<c8"))


def test_pipes_and_raw_files_serve_and_a_line_gives_the_tuning(brimstone):
    result = subprocess.run(brimstone.command(f"filter - - {RADIO}"), input=radio(), capture_output=True, check=True)
    assert_is_the_tone(np.frombuffer(result.stdout, "c8"))
    brimstone(f"filter - out.cf64 {RADIO}", input=radio(), note="--rate 25000 --center 100200000")
    assert_is_the_tone(np.fromfile("out.cf64", "c16"))


def test_an_interrupt_ends_a_pipe_with_the_result_so_far(brimstone):
    words = brimstone.command(f"filter - out.sigmf-meta {RADIO}")
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        process.stdin.write(radio() * 8)  # more than a pipe holds, so the command is reading
        process.stdin.flush()
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert np.fromfile("out.sigmf-data", "c8").size == 40001


def test_sound_stays_real_at_its_pitch(brimstone):
    t = np.arange(48000) / 48000
    voice = 0.25 * np.sin(2 * np.pi * 1000 * t)
    scipy.io.wavfile.write("in.wav", 48000, ((voice + 0.3 * np.sin(2 * np.pi * 7000 * t) + 0.2) * 2**15).astype("i2"))
    brimstone("filter in.wav out.wav --band 300,3400 --decimate 6 --from 0.5")
    rate, x = scipy.io.wavfile.read("out.wav")
    assert rate == 8000
    assert abs(x - voice[24000::6])[100:-100].max() < 1e-4


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("out.npy", "needs --band"),
        ("out.npy --band 0.1,0.2 --decimate 3", "the largest that would not is 2"),
        ("out.npy --band 300,3400", "from 0 to 0.5 without --rate"),
        ("out.npy --band 0.1,0.1000001", "2^22 taps"),
        ("out.npy --taps bad.txt", "as tap 2"),
        ("out.npy --taps complex.npy", "complex taps"),
        ("out.cf32 --band 0,0.1", "raw real samples .f32"),
        ("out.wav --band 0,0.1", "give --rate"),
        ("out.wav --band 0,1 --rate 100 --decimate 3", "rate of 33.3"),
        ("in.npy --band 0,0.1", "the recording itself"),
    ],
)
def test_what_cannot_be_filtered_is_refused(brimstone, words, cause):
    np.save("in.npy", noise(1000, "f4"))
    np.save("complex.npy", [1j])
    Path("bad.txt").write_text("1 2;3")
    brimstone.refuses(f"filter in.npy {words}", cause)


def test_a_gap_a_nan_and_the_recordings_own_files_are_refused(brimstone):
    x = noise(1000, "f4")
    x[900] = np.nan
    write_sigmf(x.tobytes(), "rf32_le", captures=[{"sample_start": 0}, {"sample_start": 200, "global_index": 300}])
    brimstone.refuses("filter in.sigmf-meta out.npy --band 0,0.1", "gap after 200")
    for name in "out.npy", "out.sigmf", "out.sigmf-meta":
        brimstone.refuses(f"filter in.sigmf-meta {name} --band 0,0.1 --from 300", "NaN")
    brimstone.refuses("filter in.sigmf-data in.sigmf-meta --band 0,0.1 --to 100", "the recording itself")
