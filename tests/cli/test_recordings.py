"""Every format of recording gives the samples that it holds. Frames of a spectrogram show any that are out of place."""

import tarfile
from pathlib import Path

import numpy as np
import pytest
import samples
from samples import as_complex, assert_close, chunk, format_chunk, noise, rf64, riff, spectrogram, write_sigmf

MONO = noise(1024, "<i2")
DATA, FORMAT, NOTES = MONO.tobytes(), format_chunk(1, 16), chunk(b"LIST", b"INFOICMT\x05\0\0\0note\0")


@pytest.fixture
def holds(brimstone):
    def check(words, x, rate=1, **options):
        brimstone(f"spectrogram {words} out.npy --size 16 --overlap 0 --window boxcar", **options)
        assert_close(np.load("out.npy"), spectrogram(x, fs=rate, nperseg=16, noverlap=0, window="boxcar")[2])

    return check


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


def test_a_pipe_that_outlasts_its_stated_length_gets_a_warning(holds):
    content = riff(FORMAT, chunk(b"data", DATA)) + DATA * 100
    holds("- --format wav", MONO / 2**15, 8000, input=content, warning="goes on after the 1024 samples")


def test_a_part_of_a_sample_is_left_out_with_a_warning(holds):
    Path("in.ci16").write_bytes(DATA + b"abc")
    holds("in.ci16", as_complex(MONO) / 2**15, warning="3 of 4 bytes")
    holds("- --format ci16", as_complex(MONO) / 2**15, warning="3 of 4 bytes", input=DATA + b"abc")


WAVS = {
    "plain": riff(FORMAT, chunk(b"data", DATA)),
    "extensible": riff(format_chunk(1, 16, extensible=True), chunk(b"data", DATA)),
    "junk and odd chunks": riff(chunk(b"JUNK", bytes(27)), FORMAT, chunk(b"auxi", b"odd"), chunk(b"data", DATA), NOTES),
    "rf64": rf64(FORMAT, DATA, after=NOTES),
    "music tag": riff(FORMAT, chunk(b"data", DATA)) + b"TAG" + bytes(125),
}


@pytest.mark.parametrize("name", WAVS)
def test_wav_containers_give_their_samples_alone(holds, name):
    Path("in.wav").write_bytes(WAVS[name])
    holds("in.wav", MONO / 2**15, 8000)


def test_a_piped_wav_ends_with_its_samples_and_piped_rf64_is_refused(brimstone, holds):
    holds("- --format wav", MONO / 2**15, 8000, input=WAVS["junk and odd chunks"])
    brimstone.refuses("psd - out.npy --format wav", "RF64", input=WAVS["rf64"])


FALSE_LENGTHS = {
    "zero": riff(FORMAT, chunk(b"data", DATA, 0)),
    "both zero": riff(FORMAT, chunk(b"data", DATA, 0), length=0),
    "header alone": riff(FORMAT, chunk(b"data", DATA, 0), length=36),
    "short": riff(FORMAT, chunk(b"data", DATA, 100), length=136),
    "long": riff(FORMAT, chunk(b"data", DATA, 10000), length=10036),
    "greatest": riff(FORMAT, chunk(b"data", DATA, 2**32 - 1), length=2**32 - 1),
    "rf64 zero": rf64(FORMAT, DATA, 0),
}


@pytest.mark.parametrize("name", FALSE_LENGTHS)
def test_a_false_wav_length_gives_all_samples_and_a_warning(holds, name):
    Path("in.wav").write_bytes(FALSE_LENGTHS[name])
    holds("in.wav", MONO / 2**15, 8000, warning="false length")


@pytest.mark.parametrize("name", ["both zero", "greatest"])
def test_a_piped_wav_of_unknown_length_runs_to_the_end(holds, name):
    holds("- --format wav", MONO / 2**15, 8000, input=FALSE_LENGTHS[name])


@pytest.mark.parametrize("after", [b"", NOTES], ids=["last chunk", "notes follow"])
def test_a_wrapped_wav_length_counts_the_samples_beyond_4_gib(brimstone, after):
    with Path("in.wav").open("wb") as file:
        file.write(riff(FORMAT, chunk(b"data", b"", len(DATA))))
        file.seek(2**32, 1)  # sparse
        file.write(DATA + after)
    messages = brimstone.run(f"psd in.wav out.npy --size {2**33}")[2]  # the refusal gives the count, with no long read
    Path("in.wav").unlink()
    assert f"false length of {len(DATA)} bytes" in messages
    assert f"has {2**31 + len(MONO)} samples" in messages


@pytest.mark.parametrize(
    ("bits", "dtype"), [(8, "u1"), (16, "<i2"), (24, "<i4"), (32, "<i4"), (32, "<f4"), (64, "<f8")]
)
def test_stereo_wav_gives_a_channel_or_iq(holds, bits, dtype):
    stored, floating = noise((512, 2), dtype), "f" in dtype
    data = stored.view("u1").reshape(-1, 4)[:, 1:].tobytes() if bits == 24 else stored.tobytes()
    x = samples.widened(stored >> 8 if bits == 24 else stored) - 128 * (bits == 8)
    x = x if floating else x / 2 ** (bits - 1)
    Path("in.wav").write_bytes(riff(format_chunk(2, bits, 3 if floating else 1), chunk(b"data", data)))
    holds("in.wav --iq", as_complex(x), 8000)
    holds("in.wav --channel 1", x[:, 1], 8000)


@pytest.mark.parametrize(
    ("name", "encoding", "bits"),
    [
        ("in.flac", samples.SF_FLAC_16, 16),
        ("in.flac", samples.SF_FLAC_24, 24),
        ("in.wav", samples.SF_WAV_16_BIG_ENDIAN, 16),
    ],
)
def test_decoded_sound_gives_a_channel_or_iq(holds, name, encoding, bits):
    stored = noise((80000, 2), "i4") >> (32 - bits) << (32 - bits)
    samples.write_sound(name, stored, encoding)
    holds(f"{name} --iq", as_complex(stored) / 2**31, 8000)
    holds(f"{name} --channel 0", stored[:, 0] / 2**31, 8000)


def test_companded_sound_is_at_full_scale_too(holds):
    stored = np.sign(noise((512, 1), "i4")) * (8316 << 16)  # a level that mu-law holds exactly
    samples.write_sound("in.wav", stored, samples.SF_WAV_ULAW)
    holds("in.wav", stored[:, 0] / 2**31, 8000)


def test_truncated_flac_is_refused(brimstone):
    samples.write_sound("in.flac", noise((50000, 1), "i4"), samples.SF_FLAC_16)
    Path("in.flac").write_bytes(Path("in.flac").read_bytes()[:60000])
    brimstone.refuses("psd in.flac out.npy", "truncated")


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


@pytest.mark.parametrize(
    ("datatype", "dtype", "full_scale"),
    [
        ("ci32_le", "<i4", 2**31),
        ("ci16_be", ">i2", 2**15),
        ("cf32_be", ">f4", 1),
        ("rf64_be", ">f8", 1),
        ("ri8", "i1", 128),
    ],
)
@pytest.mark.parametrize("name", ["in.sigmf-meta", "in.sigmf-data", "in --format sigmf"])
def test_sigmf_datatypes(holds, datatype, dtype, full_scale, name):
    stored = noise(1024, dtype)
    write_sigmf(stored.tobytes(), datatype, sample_rate=2e6)
    holds(name, (as_complex(stored) if datatype[0] == "c" else samples.widened(stored)) / full_scale, 2e6)


@pytest.mark.parametrize("origin", [0, 10**12])
def test_sigmf_headers_and_trailing_bytes_are_skipped(holds, origin):
    starts_and_headers = [(0, 7), (100, 0), (150, 3), (400, 16)]
    captures = [{"sample_start": origin + start, "header_bytes": header} for start, header in starts_and_headers]
    data = b"H" * 7 + DATA[:600] + b"H" * 3 + DATA[600:1600] + b"H" * 16 + DATA[1600:] + b"T" * 101
    write_sigmf(data, "ci16_le", captures=captures, trailing_bytes=101, offset=origin, dataset="capture.bin")
    Path("in.sigmf-data").rename("capture.bin")
    holds("in.sigmf-meta", as_complex(MONO) / 2**15)


METADATA = samples.sigmf_metadata("ri16_le", [{"sample_start": 0, "header_bytes": 3}], trailing_bytes=1).encode()
ARCHIVE = samples.tar({"a.sigmf-meta": METADATA, "a.sigmf-data": DATA})


@pytest.mark.parametrize("style", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
@pytest.mark.parametrize("name", ["a/a", "long name " * 20])
def test_a_sigmf_archive_is_read_where_it_lies(holds, style, name):
    members = {"notes": b"odd", f"{name}.sigmf-data": b"HHH" + DATA + b"T", f"{name}.sigmf-meta": METADATA}
    Path("in.sigmf").write_bytes(samples.tar(members, style))
    holds("in.sigmf", MONO / 2**15)


@pytest.mark.parametrize("style", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_a_sigmf_archive_may_hold_more_than_8_gib(brimstone, style):
    entry = tarfile.TarInfo("a.sigmf-data")
    entry.size = 2**34
    with Path("in.sigmf").open("wb") as file:
        file.write(entry.tobuf(style))
        file.seek(entry.size, 1)  # sparse
        file.write(samples.tar({"a.sigmf-meta": METADATA}))
    messages = brimstone.run(f"psd in.sigmf out.npy --size {2**34}")[2]
    Path("in.sigmf").unlink()
    assert f"has {2**33 - 2} samples" in messages


def test_sigmf_channels_are_interleaved(holds):
    write_sigmf(DATA, "ci16_le", num_channels=2, description="Caf\u00e9\0")
    holds("in.sigmf-meta --channel 1", as_complex(MONO)[1::2] / 2**15)


def test_sigmf_gives_the_axis_unless_options_do_and_warns_of_retuning(brimstone):
    captures = [{"sample_start": 0, "frequency": 1e9}, {"sample_start": 9, "frequency": 2e9}]
    write_sigmf(DATA, "ci16_le", sample_rate=4000, captures=captures)
    for words, lowest in [("", "999998000,"), ("--rate 10 --center 0", "-5,")]:
        assert brimstone(f"psd in.sigmf-meta - {words}", warning="retuned").splitlines()[1].startswith(lowest)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"datatype": "cq15"}, "unknown core:datatype 'cq15'"),
        ({"datatype": None}, "no core:datatype"),
        ({"sample_rate": "fast"}, "core:sample_rate is not a number"),
        ({"num_channels": 0}, "core:num_channels is 0"),
        ({"trailing_bytes": -1}, "not a count"),
        ({"trailing_bytes": 5000}, "truncated"),
        ({"captures": [{"sample_start": 513}]}, "truncated"),
        ({"captures": [{"sample_start": 9, "header_bytes": 1}, {"sample_start": 2}]}, "capture 1 starts before"),
        ({"dataset": "gone.bin"}, "gone.bin: No such file"),
        ({"dataset": "sub/in.bin"}, "same folder"),
        ({"metadata_only": True}, "no samples"),
    ],
)
def test_bad_sigmf_is_refused(brimstone, fields, cause):
    write_sigmf(DATA, **{"datatype": "ci16_le", **fields})
    brimstone.refuses("psd in.sigmf-meta out.npy", cause)


STEREO = riff(format_chunk(2, 16), chunk(b"data", DATA))


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        ("in.bin", DATA, "give --format"),
        ("in.bin --format ci12", DATA, "unknown --format 'ci12'"),
        ("in.cf32", b"", "is empty"),
        ("in.ci16 --iq", DATA, "complex already"),
        ("in.wav", STEREO, "choose one with --channel, counted from 0, or take them as I and Q with --iq"),
        ("in.wav --channel 2", STEREO, "has only 2"),
        ("in.wav --iq", WAVS["plain"], "has only 1"),
        ("in.wav", STEREO[:30], "cannot read in.wav as sound"),
        ("in.wav", DATA, "cannot read in.wav as sound"),
        ("in.sigmf", ARCHIVE[:2000], "ends inside a.sigmf-data"),
        ("in.sigmf", DATA, "not an uncompressed tar"),
        ("in.sigmf", samples.tar({"a.sigmf-meta": METADATA}), "no .sigmf-data"),
        ("in.sigmf", samples.tar({"a.sigmf-meta": METADATA, "b.sigmf-meta": METADATA}), "several"),
        ("in.npy", DATA, "not a .npy file"),
        ("in.sigmf-meta", b'{"global":\n{,', "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ambiguous_or_damaged_input_is_refused(brimstone, words, content, cause):
    Path(words.split()[0]).write_bytes(content)
    brimstone.refuses(f"psd {words} out.npy", cause)


def test_a_pipe_needs_a_format_and_a_whole_frame(brimstone):
    brimstone.refuses("psd - out.npy", "give --format")
    brimstone.refuses("psd - out.npy --format cu8", "has 5 samples", input=bytes(10))
