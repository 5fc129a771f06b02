"""Looking closer: a stretch of time, a band, and the peaks."""

import gzip
from pathlib import Path

import numpy as np
import pytest
import samples
from samples import DATA, FLAC, MONO, OGG, PCM_16, VORBIS, WAV, assert_close, noise, spectrogram, welch, write_sigmf


def table(text):
    return np.loadtxt(text.splitlines()[1:], delimiter=",", ndmin=2)


@pytest.mark.parametrize("form", [WAV + PCM_16, FLAC + PCM_16, OGG + VORBIS])
def test_a_stretch_of_sound_is_that_of_the_whole(holds, form):
    content = samples.write_sound("in", noise((80000, 1), "i4") // 4, form)
    x = samples.read_sound("in")
    holds("in --from 7.5 --to 0:08.25", x[60000:66000], 8000)
    holds("in --from 9900ms --to 1:00:00", x[79200:], 8000)
    if form != FLAC + PCM_16:
        holds("- --from 1 --to 2", x[8000:16000], 8000, input=content)


def test_a_stretch_is_found_in_planes_blocks_and_archives(holds):
    np.save("planes.npy", MONO.reshape(2, -1))
    holds("planes.npy --iq --from 100 --to 300", (MONO[:512] + 1j * MONO[512:])[100:300])
    Path("kiwi.wav").write_bytes(samples.kiwi_wav(DATA, 400))
    holds("kiwi.wav --channel 0 --rate 1 --from 250", MONO[500::2] / 2**15)
    members = {"a.sigmf-meta": samples.sigmf_metadata("ri16_le").encode(), "a.sigmf-data": DATA}
    Path("in.sigmf.gz").write_bytes(gzip.compress(samples.tar(members)))
    holds("in.sigmf.gz --from 333 --to 900", MONO[333:900] / 2**15)


def test_a_stretch_of_a_huge_file_is_reached_without_reading(brimstone):
    with Path("in.i16").open("wb") as file:
        file.seek(2**41)  # sparse
        file.write(DATA)
    text = brimstone(f"psd in.i16 - --from {2**40}")
    Path("in.i16").unlink()
    assert_close(table(text)[:, 1].astype("f4"), welch(MONO / 2**15)[1])


@pytest.mark.parametrize(
    ("words", "starts"),
    [("--from 28 --to 1208", [28, 1100]), ("--from 500 --to 1300", [1100, 1200]), ("--from 1150 --to 1250", [1150])],
)
def test_times_stay_those_of_the_recording_gaps_included(brimstone, words, starts):
    write_sigmf(DATA, "ri16_le", captures=[{"sample_start": 0}, {"sample_start": 200, "global_index": 1100}])
    rows = table(brimstone(f"spectrogram in.sigmf-meta - --size 100 --overlap 0 {words}"))
    assert rows[:, 0].tolist() == [start + 50 for start in starts]
    for row, start in zip(rows, starts, strict=True):
        stored = MONO[start - 900 * (start > 200) :][:100] / 2**15
        assert_close(row[1:].astype("f4"), spectrogram(stored, nperseg=100)[2][0])


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_band_crops_every_table(brimstone, dtype):
    x = noise(3000, dtype)
    np.save("in.npy", x)
    words = "--rate 2.56M --center 433.92M --band 434.02M,434.5M"
    frequencies, _, density = spectrogram(x, fs=2.56e6)
    kept = (frequencies > 99e3) & (frequencies < 581e3)
    brimstone(f"spectrogram in.npy out.npy {words}")
    assert_close(np.load("out.npy"), density[:, kept])
    rows = table(brimstone(f"psd in.npy - {words}"))
    np.testing.assert_allclose(rows[:, 0], frequencies[kept] + 433.92e6, rtol=1e-14)
    np.testing.assert_allclose(rows[:, 1], welch(x, fs=2.56e6)[1][kept], rtol=1e-5)


def test_peaks_are_listed_with_frequency_level_height_and_width(brimstone):
    t, tones = np.arange(1 << 18) / 1024, {100.3: 3, -250.5: 10, 7: 1}
    x = noise(t.size, "c16") / np.sqrt(2) + sum(a * np.exp(2j * np.pi * f * t) for f, a in tones.items())
    np.save("in.npy", x)
    text = brimstone("psd in.npy - --rate 1024 --size 1024 --center 1k --peaks 9")
    assert text.startswith("frequency,level,above_floor,width\n")
    frequency, level, height, width = table(text).T
    np.testing.assert_allclose(frequency, [749.5, 1100.3, 1007], atol=0.03)
    np.testing.assert_allclose(level, 10 * np.log10(np.array([100, 9, 1]) / 1.5), atol=0.4)  # Hann's noise bandwidth
    np.testing.assert_allclose(level - height, 10 * np.log10(1 / 1024), atol=0.1)
    np.testing.assert_allclose(width, 1.44, atol=0.3)
    assert len(table(brimstone("psd in.npy out.csv --size 1024 --peaks 2"))) == 2
    assert len(table(Path("out.csv").read_text())) == 1024
    # The slope of a tone just outside the band is no peak.
    assert table(brimstone("psd in.npy - --rate 1024 --size 1024 --band -249,50 --peaks 9"))[:, 0].round().tolist() == [
        7
    ]


def test_a_wide_signal_is_one_peak_and_silence_has_none(brimstone):
    x = noise(1 << 18, "c16")
    np.save("in.npy", x + 30 * np.fft.ifft(np.fft.fft(x) * (abs(np.fft.fftfreq(x.size) - 0.2) < 0.05)))
    [[frequency, _, _, width]] = table(brimstone("psd in.npy - --peaks 5"))
    assert abs(frequency - 0.2) < 0.05
    assert width == pytest.approx(0.1, rel=0.05)
    np.save("in.npy", np.zeros(300))
    assert len(brimstone("psd in.npy - --peaks 5").splitlines()) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rate 100 --from 11", "past the end of in.npy, which lasts 10 s"),
        ("--from 1e300", "past the end"),
        ("--from 900", "100 samples between --from and --to"),
        ("--from 5 --to 5", "later than"),
        ("--to 0.5", "give --rate"),
        ("--from 1:75", "such as 90.5"),
        ("--from -1", "such as 90.5"),
        ("--band 100M,101M", "from 0 to 0.5"),
        ("--band 2,1", "rising"),
        ("--peaks 3 --every 2", "single spectrum"),
    ],
)
def test_a_view_that_holds_nothing_is_refused(brimstone, words, cause):
    np.save("in.npy", noise(1000, "f4"))
    brimstone.refuses(f"psd in.npy out.npy {words}", cause)
