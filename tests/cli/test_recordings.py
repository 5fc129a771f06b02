"""Raw and .npy recordings give the samples that they hold, and a recording that cannot be read is refused."""

from pathlib import Path

import numpy as np
import pytest
import samples
from samples import DATA, FORMAT, MONO, as_complex, chunk, format_chunk, noise, riff


@pytest.mark.parametrize(
    ("name", "dtype", "zero", "full_scale"),
    [
        *[(name, "<f4", 0, 1) for name in ("cf32", "cfile", "f32", "CF32")],
        *[(name, "<i2", 0, 2**15) for name in ("ci16", "cs16", "i16")],
        *[(name, "i1", 0, 128) for name in ("ci8", "cs8")],
        ("cu8", "u1", 127.5, 128),
        ("cu16", "<u2", 32767.5, 2**15),
        ("ci32", "<i4", 0, 2**31),
        ("cf64", "<f8", 0, 1),
        ("ci16_be", ">i2", 0, 2**15),
    ],
)
def test_raw_samples_go_by_extension_or_format(holds, name, dtype, zero, full_scale):
    stored = noise(2048, dtype)
    stored.tofile(f"in.{name}")
    x = (samples.widened(stored) - zero) / full_scale
    x = as_complex(x) if name[0] in "cC" else x
    holds(f"in.{name}", x)
    holds(f"- --format {name}", x, input=stored.tobytes())


@pytest.mark.parametrize(
    ("words", "values"), [("", [-127.5 / 128, 0.5 / 128, 127.5 / 128]), ("--zero 128 --scale 1/64", [-2, 0, 127 / 64])]
)
def test_cu8_has_an_adjustable_zero_and_scale(holds, device, words, values):
    Path("in.cu8").write_bytes(bytes([0, 128, 255] * 32))
    holds(f"in.cu8 {words} --device {device}", as_complex(np.array(values * 32)))


def test_a_part_of_a_sample_is_left_out_with_a_warning(holds):
    Path("in.ci16").write_bytes(DATA + b"abc")
    holds("in.ci16", as_complex(MONO) / 2**15, warning="3 of 4 bytes")
    holds("- --format ci16", as_complex(MONO) / 2**15, warning="3 of 4 bytes", input=DATA + b"abc")


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("channels_first", [False, True])
def test_the_shorter_axis_of_an_npy_recording_counts_channels(holds, order, channels_first):
    x = noise((100000, 3), ">i2")
    np.save("in.npy", np.asarray(x.T if channels_first else x, order=order))
    holds("in.npy --channel 2", x[:, 2])
    holds("in.npy --channel 1 --iq", as_complex(x[:, 1:]))


def test_an_npy_recording_may_be_piped_but_not_cut_short(brimstone, holds):
    np.save("in.npy", MONO)
    content = Path("in.npy").read_bytes()
    holds("- --format npy", MONO, input=content)
    brimstone.refuses("psd - out.npy --format npy", "after 1019 of 1024 samples", input=content[:-10])


STEREO = riff(format_chunk(2, 16), chunk(b"data", DATA))


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        ("in.bin", DATA, "give --format"),
        ("in.bin --format ci12", DATA, "give --format cf32"),
        ("in.cf32", b"", "is empty"),
        ("in.ci16 --iq", DATA, "complex already"),
        ("in.wav", STEREO, "choose one with --channel, counted from 0, or take them as I and Q with --iq"),
        ("in.wav --channel 2", STEREO, "has only 2"),
        ("in.wav --iq", riff(FORMAT, chunk(b"data", DATA)), "has only 1"),
        ("in.wav", STEREO[:30], "sound"),
        ("in.wav", DATA, "sound"),
        ("in.npy", DATA, "not a .npy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ambiguous_or_damaged_input_is_refused(brimstone, words, content, cause):
    Path(words.split()[0]).write_bytes(content)
    brimstone.refuses(f"psd {words} out.npy", cause)


def test_a_pipe_needs_a_format_and_a_whole_frame(brimstone):
    brimstone.refuses("psd - out.npy", "give --format")
    brimstone.refuses("psd - out.npy --format cu8", "has 5 samples", input=bytes(10))


def test_one_plane_of_an_npy_recording_is_read_without_the_others(holds):
    x = np.lib.format.open_memmap("in.npy", "w+", np.int8, (60000, 1 << 16))  # sparse
    x[3] = noise(1 << 16, "i1")
    x.flush()
    holds("in.npy --channel 3", np.array(x[3]))
    Path("in.npy").unlink()


def test_arrays_saved_one_after_another_are_refused(brimstone):
    np.save("in.npy", MONO)
    content = 2 * Path("in.npy").read_bytes()
    Path("in.npy").write_bytes(content)
    brimstone.refuses("psd in.npy out.npy", "chained")
    brimstone.refuses("psd - out.npy --format npy", "chained", input=content)


def test_a_frame_that_only_a_pipe_could_fill_has_a_limit(brimstone):
    brimstone.refuses(f"psd - out.npy --format cf32 --size {2**28}", "limit of 2^24")
