"""spectrogram and psd, against SciPy."""

import io
import math
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from PIL import Image
from samples import as_complex, assert_close, noise, spectrogram, welch, write_sigmf

CHART_WIDTH, CHART_HEIGHT = 1024, 512


def analyse(brimstone, words, x):
    np.save("in.npy", x)
    brimstone(f"{words} in.npy out.npy")
    return np.load("out.npy")


def table(text):
    return text.split("\n")[0].split(","), np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)


@pytest.mark.parametrize("dtype", ["f4", "c8", "f8", "c16"])
def test_the_defaults_are_scipys(brimstone, device, dtype):
    x = noise(20000, dtype)
    frames = analyse(brimstone, f"spectrogram --device {device}", x)
    assert frames.dtype == x.real.dtype
    assert_close(frames, spectrogram(x)[2])
    assert_close(analyse(brimstone, f"psd --device {device}", x), welch(x)[1])


@pytest.mark.parametrize(("size", "overlap"), [(1, 0), (2, 1), (75, 74), (1000, 0), (1021, 300), (3000, 5)])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_any_size_overlap_and_rate_equal_scipys(brimstone, size, overlap, dtype):
    x = noise(3000, dtype)
    words, options = (
        f"--size {size} --overlap {overlap} --rate 2.4M",
        {"nperseg": size, "noverlap": overlap, "fs": 2.4e6},
    )
    assert_close(analyse(brimstone, f"spectrogram {words}", x), spectrogram(x, **options)[2])
    assert_close(analyse(brimstone, f"psd {words}", x), welch(x, **options)[1])


@pytest.mark.parametrize(
    "window",
    [
        *["boxcar", "hann", "hamming", "blackman", "blackmanharris", "nuttall", "flattop", "bartlett", "tukey"],
        *[("tukey", 0), ("tukey", 0.7), ("tukey", 1), ("kaiser", 8.6), ("gaussian", 11)],
    ],
    ids=str,
)
@pytest.mark.parametrize("size", [64, 45])
def test_windows_equal_scipys(brimstone, window, size):
    x = noise(500, "f8")
    name = window if isinstance(window, str) else "{}:{}".format(*window)
    assert_close(analyse(brimstone, f"psd --size {size} --window {name}", x), welch(x, nperseg=size, window=window)[1])


def test_a_long_window_keeps_double_precision(brimstone):
    x, window = noise(1 << 18, "c16"), scipy.signal.get_window("hamming", 1 << 18)
    exact = np.fft.fftshift(np.abs(np.fft.fft(x * window)) ** 2) / math.fsum(window**2)
    assert_close(analyse(brimstone, f"psd --size {x.size} --window hamming", x), exact)


@pytest.mark.parametrize(("option", "fold"), [("", np.mean), ("--max-hold", np.max)])
@pytest.mark.parametrize("every", [None, 1, 700])
def test_frames_fold_across_blocks(brimstone, device, option, fold, every):
    stored = noise(2 * 1_500_000, "<i2")
    stored.tofile("in.ci16")
    frames = spectrogram(as_complex(stored) / 32768, window="hann", noverlap=128)[2]
    brimstone(f"psd in.ci16 out.npy {option} --device {device}" + (f" --every {every}" if every else ""))
    expected = [fold(frames[i : i + every], 0) for i in range(0, len(frames), every)] if every else fold(frames, 0)
    assert_close(np.load("out.npy"), np.array(expected))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_csv_holds_the_axes_and_every_bit_of_the_values(brimstone, dtype):
    x = noise(1000, dtype)
    words = "--size 45 --rate 48k --center 433.92MHz"
    f, t, _ = spectrogram(x, nperseg=45, fs=48000)

    frames = analyse(brimstone, f"spectrogram {words}", x)
    heading, rows = table(brimstone(f"spectrogram {words} in.npy -"))
    assert heading[0] == "time"
    np.testing.assert_allclose(np.array(heading[1:], float), f + 433.92e6, rtol=1e-14)
    np.testing.assert_allclose(rows[:, 0], t, rtol=1e-14)
    assert np.array_equal(rows[:, 1:].astype(frames.dtype), frames)

    mean = analyse(brimstone, f"psd {words}", x)
    heading, rows = table(brimstone(f"psd {words} in.npy -"))
    assert heading == ["frequency", "density"]
    np.testing.assert_allclose(rows[:, 0], f + 433.92e6, rtol=1e-14)
    assert np.array_equal(rows[:, 1].astype(mean.dtype), mean)


def test_a_folded_row_is_timed_at_the_middle_of_its_frames(brimstone):
    np.save("in.npy", noise(100, "f4"))
    _, rows = table(brimstone("psd in.npy - --size 10 --overlap 0 --every 4"))
    assert rows[:, 0].tolist() == [20, 60, 90]


def corner(light):
    """The top and the left of what lies inside a chart's frame."""
    return 1 + np.argmax((light < 64).sum(1) >= CHART_WIDTH), 1 + np.argmax((light < 64).sum(0) >= CHART_HEIGHT)


def chart(path):
    """The lightness inside the frame with low frequencies first, and the rest of the picture: left, below, right."""
    with Image.open(path) as picture:
        light = np.asarray(picture.convert("L")).astype(int)
    top, left = corner(light)
    right, bottom = left + CHART_WIDTH, top + CHART_HEIGHT
    return light[top:bottom, left:right][::-1], (
        light[:, : left - 8],
        light[bottom + 8 :],
        light[top:bottom, right + 1 :],
    )


@pytest.mark.parametrize(("samples", "size"), [(8192, 256), (1 << 20, 128), (1 << 20, 16384)])
@pytest.mark.parametrize("piped", [False, True])
def test_a_spectrogram_picture_shows_a_tone_when_and_where_it_is(brimstone, samples, size, piped):
    t = np.arange(samples)
    x = (0.01 * noise(samples, "c8") + np.exp(2j * np.pi * t * np.where(t < samples // 4, -0.25, 0.125))).astype("c8")
    x.tofile("in.cf32")
    source = "- --format cf32" if piped else "in.cf32"
    brimstone(f"spectrogram {source} out.png --size {size} --window hann", input=x.tobytes() if piped else b"")
    inside, (left, below, right) = chart("out.png")
    strongest = inside.argmax(0) / CHART_HEIGHT - 0.5
    np.testing.assert_allclose(strongest[: CHART_WIDTH // 4 - 32], -0.25, atol=0.005)
    np.testing.assert_allclose(strongest[CHART_WIDTH // 4 + 32 :], 0.125, atol=0.005)
    assert min((left < 128).sum(), (below < 128).sum()) > 500, "labels"
    assert np.all(np.diff(right[:, 30]) <= 1), "the colour bar darkens downwards"
    assert right[0, 30] - right[-1, 30] > 200


def test_levels_fix_a_pictures_colours(brimstone):
    x = np.zeros(1024, "f4")
    x[::256] = np.sqrt(128 * 10**-2.5)  # flat at -25 dB
    np.save("in.npy", x)
    brimstone("spectrogram in.npy out.png --window boxcar --overlap 0 --levels -100,0")
    inside, (_, _, right) = chart("out.png")
    assert abs(inside[100, 100] - right[CHART_HEIGHT // 4, 30]) <= 1


@pytest.mark.parametrize("size", [256, 32768])
def test_a_psd_picture_peaks_at_the_tone(brimstone, size):
    np.save("in.npy", noise(1 << 17, "f8") + np.cos(2 * np.pi * 0.125 * np.arange(1 << 17)))
    brimstone(f"psd in.npy out.png --size {size}")
    _, columns = np.nonzero(chart("out.png")[0] < 160)
    assert abs(columns[-1] - CHART_WIDTH / 4) <= 2


@pytest.mark.parametrize(("name", "dtype", "share"), [("rfft", "f8", 0.25), ("fft", "c16", 0.625)])
def test_a_transform_of_one_axis_is_drawn_as_a_chart(brimstone, name, dtype, share):
    tone = np.exp(2j * np.pi * 0.125 * np.arange(512))
    np.save("in.npy", noise(512, dtype) + 9 * (tone if name == "fft" else tone.real))
    brimstone(f"{name} in.npy out.png")
    _, columns = np.nonzero(chart("out.png")[0] < 160)
    assert abs(columns[-1] - share * CHART_WIDTH) <= 2


def test_a_band_fills_the_picture_and_peaks_are_marked(brimstone):
    np.save("in.npy", noise(1 << 17, "f8") + np.cos(2 * np.pi * 0.125 * np.arange(1 << 17)))
    brimstone("spectrogram in.npy out.png --size 2048 --band 0.1,0.2")
    assert abs(chart("out.png")[0].mean(1).argmax() - CHART_HEIGHT / 4) <= 3
    assert len(brimstone("psd in.npy out.png --size 2048 --band 0.1,0.2 --peaks 1").splitlines()) == 2
    with Image.open("out.png") as picture:
        left = corner(np.asarray(picture.convert("L")))[1]
        red, green, _ = np.moveaxis(np.asarray(picture).astype(int), 2, 0)
    assert abs(np.flatnonzero((red - green > 100).any(0))[0] - left - CHART_WIDTH / 4) <= 8


def test_max_hold_shows_the_greatest_frame_of_a_pixel(brimstone):
    x = noise(1 << 20, "c8")
    words = "--size 16 --levels -20,20"
    assert draw(brimstone, x, f"{words} --max-hold").mean() > draw(brimstone, x, words).mean() + 20


def test_the_title_has_the_name_whatever_its_bytes(brimstone):
    titles = set()
    for name in "a.npy", "b.npy", "\udcff\x1b" + "long" * 50 + ".npy":
        np.save(name, np.ones(300))
        brimstone(["psd", name, "out.png"])
        with Image.open("out.png") as picture:
            titles.add(np.asarray(picture)[:40].tobytes())
    assert len(titles) == 3


def draw(brimstone, x, words="", piped=False):
    x.astype("c8").tofile("in.cf32")
    content = Path("in.cf32").read_bytes() if piped else b""
    brimstone(f"spectrogram {'-' if piped else 'in.cf32'} out.png --format cf32 {words}", input=content)
    return chart("out.png")[0]


@pytest.mark.parametrize(("size", "frequency"), [(1 << 18, 0.125), (1 << 16, 0.5 - 2**-16)])
@pytest.mark.parametrize("piped", [False, True])
def test_a_narrow_carrier_shows_among_many_bins(brimstone, size, frequency, piped):
    t = np.arange(1 << 20)
    x = noise(t.size, "c8") / np.sqrt(2) + np.sqrt(50 / size) * np.exp(2j * np.pi * frequency * t)
    rows = draw(brimstone, x, f"--size {size}", piped).mean(1)
    assert abs(rows.argmax() - (frequency + 0.5) * CHART_HEIGHT) <= 1
    assert rows.max() > np.median(rows) + 100


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("start", [0.3, 0.99996])
def test_a_short_burst_shows_on_a_dark_floor_in_a_long_recording(brimstone, piped, start):
    x = noise(1 << 22, "c8")
    x[int(start * x.size) :][:100] *= 10 ** (15 / 20)
    columns = draw(brimstone, x, "--size 8", piped).mean(0)
    assert abs(columns.argmax() - start * CHART_WIDTH) <= 1.5
    assert np.median(columns) < 50
    assert columns.max() > 150


def grey_columns():
    with Image.open("out.png") as picture:
        top, left = corner(np.asarray(picture.convert("L")))
        inside = np.asarray(picture)[top : top + CHART_HEIGHT, left : left + CHART_WIDTH]
    return np.flatnonzero((inside == 128).all((0, 2)))


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("size", [256, 4096])
def test_frames_with_a_sample_that_is_no_number_are_grey(brimstone, value, size):
    x = noise(16 * size, "c8")
    x[5 * size + 9] = value
    draw(brimstone, x, f"--size {size} --overlap 0")
    assert grey_columns().tolist() == list(range(5 * 64, 6 * 64))


def test_a_gap_is_grey_and_as_wide_as_it_lasted(brimstone):
    captures = [{"sample_start": 0}, {"sample_start": 1024, "global_index": 3072}]
    write_sigmf(noise(2048, "c8").tobytes(), "cf32_le", captures=captures)
    brimstone("spectrogram in.sigmf-meta out.png --overlap 0")
    assert grey_columns().tolist() == list(range(256, 768))


@pytest.mark.parametrize(("command", "value"), [("psd", 0), ("spectrogram", 0), ("spectrogram", np.nan)])
def test_silence_and_non_numbers_still_give_a_chart(brimstone, value, command):
    np.save("in.npy", np.full(1000, value, "f4"))
    brimstone(f"{command} in.npy out.png")
    assert chart("out.png")[0].shape == (CHART_HEIGHT, CHART_WIDTH)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--size 1001", "has 1000 samples"),
        ("--size 0", "--size"),
        ("--size 8,8", "one number"),
        ("--overlap 256", "less than --size 256"),
        ("--overlap 0.5", "whole number"),
        ("--window welch", "unknown --window 'welch'"),
        ("--size 1k", "such as 1000, 1024"),
        ("--size 1.5", "whole numbers"),
        ("--overlap 100%", "less than --size 256"),
        ("--rate 2.4m", "such as 48000, 2.4M"),
        ("--window kaiser", "after a colon"),
        ("--window hann:2", "no parameter"),
        ("--window gaussian:0", "leaves nothing"),
        ("--center 100M", "needs --rate"),
        ("--rate 0", "above 0"),
        ("--every 0", "from 1"),
        ("--levels -20,-80", "rising"),
    ],
)
def test_bad_settings_are_refused(brimstone, words, cause):
    np.save("in.npy", noise(1000, "f4"))
    brimstone.refuses(f"psd in.npy out.npy {words}", cause)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--size 1e2 --overlap 87.5%", "--size 100 --overlap 87"),
        ("--window Hanning", "--window hann"),
        ("--rate 2.4Msps --center 100mhz", "--rate 2400000 --center 1e8"),
        ("--rate 48khz", "--rate 48000"),
        ("--rate 2MS/s", "--rate 2e6"),
    ],
)
def test_settings_are_read_as_people_type_them(brimstone, typed, meant):
    np.save("in.npy", noise(1000, "f4"))
    assert brimstone(f"psd in.npy - {typed}") == brimstone(f"psd in.npy - {meant}")
