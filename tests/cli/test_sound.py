"""Sound files give the samples that they hold, whatever lies around those, or an error that names the cause."""

import struct
from pathlib import Path

import numpy as np
import pytest
import samples
from samples import (
    AIFF,
    ALAW,
    AU,
    BIG_ENDIAN,
    CAF,
    DATA,
    FLAC,
    FLOAT,
    FORMAT,
    IMA_ADPCM,
    MONO,
    NIST,
    OGG,
    PCM_16,
    PCM_24,
    PCM_32,
    RF64,
    SDS,
    ULAW,
    VORBIS,
    W64,
    WAV,
    as_complex,
    chunk,
    format_body,
    format_chunk,
    id3v2,
    noise,
    rf64,
    riff,
    w64,
)

NOTES = chunk(b"LIST", b"INFOICMT\x05\0\0\0note\0")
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
        ("in.flac", FLAC + PCM_16, 16),
        ("in.flac", FLAC + PCM_24, 24),
        ("in.wav", WAV + PCM_16 + BIG_ENDIAN, 16),
    ],
)
def test_decoded_sound_gives_a_channel_or_iq(holds, name, encoding, bits):
    stored = noise((80000, 2), "i4") >> (32 - bits) << (32 - bits)
    samples.write_sound(name, stored, encoding)
    holds(f"{name} --iq", as_complex(stored) / 2**31, 8000)
    holds(f"{name} --channel 0", stored[:, 0] / 2**31, 8000)


def test_companded_sound_is_at_full_scale_too(holds):
    stored = np.sign(noise((512, 1), "i4")) * (8316 << 16)  # a level that mu-law holds exactly
    samples.write_sound("in.wav", stored, WAV + ULAW)
    holds("in.wav", stored[:, 0] / 2**31, 8000)


def test_truncated_flac_is_refused(brimstone):
    samples.write_sound("in.flac", noise((50000, 1), "i4"), FLAC + PCM_16)
    Path("in.flac").write_bytes(Path("in.flac").read_bytes()[:60000])
    brimstone.refuses("psd in.flac out.npy", "truncated")


FORMS = {
    "wav": WAV + PCM_24,
    "wav mu-law": WAV + ULAW,
    "wav adpcm": WAV + IMA_ADPCM,
    "rf64": RF64 + PCM_16,
    "w64": W64 + PCM_32,
    "w64 adpcm": W64 + IMA_ADPCM,
    "aiff": AIFF + PCM_16,
    "aiff float": AIFF + FLOAT,
    "au a-law": AU + ALAW,
    "caf": CAF + PCM_24,
    "flac": FLAC + PCM_16,
    "ogg": OGG + VORBIS,
}
PIPED = ["wav", "wav mu-law", "wav adpcm", "w64", "aiff", "aiff float", "au a-law", "ogg"]
TAG = id3v2(b"TIT2" + noise(3001, "u1").tobytes())
APE_FRAME = b"APETAGEX" + struct.pack("<4I", 2000, 332, 1, 0) + bytes(8)
SURROUNDINGS = {
    "nothing": (b"", b""),
    "ID3v2 before": (TAG, b""),
    "ID3v2 after": (b"", TAG),
    "APE and ID3v1": (b"", APE_FRAME + b"x" * 300 + APE_FRAME + b"TAG" + b"y" * 125),
    "padding": (b"", bytes(5000)),
}


def recorded(form):
    """A file's bytes, and what libsndfile decodes from them."""
    return samples.write_sound("in.wav", noise((20000, 1), "i4") >> 2, form), samples.read_sound("in.wav")


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("around", SURROUNDINGS)
def test_tags_and_padding_change_nothing(holds, name, around):
    content, x = recorded(FORMS[name])
    content = content.join(SURROUNDINGS[around])
    Path("in.wav").write_bytes(content)
    holds("in.wav", x, 8000)
    if name in PIPED:
        holds("- --format wav", x, 8000, input=content)


@pytest.mark.parametrize("name", FORMS)
def test_files_joined_by_cat_are_refused(brimstone, name):
    content = recorded(FORMS[name])[0] + recorded(FORMS[name])[0]
    Path("in.wav").write_bytes(content)
    brimstone.refuses("psd in.wav out.npy", "chained")
    if name in PIPED:
        brimstone.refuses("psd - out.npy --format wav", "chained", input=content)


@pytest.mark.parametrize("name", ["wav adpcm", "w64", "w64 adpcm", "aiff", "aiff float", "au a-law", "ogg"])
def test_truncated_sound_is_refused(brimstone, name):
    content = recorded(FORMS[name])[0][:-1000]
    Path("in.wav").write_bytes(content)
    brimstone.refuses("psd in.wav out.npy", "truncated")
    if name in PIPED:
        brimstone.refuses("psd - out.npy --format wav", "truncated", input=content)


@pytest.mark.parametrize("form", [SDS + PCM_16, SDS + PCM_24, NIST + PCM_16, NIST + PCM_32], ids=hex)
def test_rarer_containers_are_at_full_scale(holds, form):
    holds("in.wav", recorded(form)[1], 8000)


def with_data_length(content, length):
    at = content.index(b"data") + 4
    return content[:at] + struct.pack("<I", length) + content[at + 4 :]


@pytest.mark.parametrize("length", [0, 1000])
@pytest.mark.parametrize("after", [b"", NOTES, TAG], ids=["nothing", "notes", "tag"])
@pytest.mark.parametrize("name", ["wav", "wav mu-law"])
def test_a_length_that_was_never_filled_in_gives_all_samples(holds, name, length, after):
    content, x = recorded(FORMS[name])
    Path("in.wav").write_bytes(with_data_length(content, length) + after)
    holds("in.wav", x, 8000, warning="false length")


@pytest.mark.parametrize(
    ("name", "length"), [("wav", 59000), ("wav mu-law", 19000), ("wav adpcm", 8192), ("wav adpcm", 256)]
)
def test_a_length_that_leaves_out_what_may_be_samples_is_refused(brimstone, name, length):
    content = with_data_length(recorded(FORMS[name])[0], length)
    Path("in.wav").write_bytes(content)
    brimstone.refuses("psd in.wav out.npy", "that length is false")
    brimstone.refuses("psd - out.npy --format wav", "that length is false", input=content)


def test_w64_keeps_its_encoding_under_an_extensible_header_and_ends_with_its_data(brimstone, holds):
    x = noise(1024, "<f4")
    Path("in.w64").write_bytes(w64((b"fmt ", format_body(1, 32, 3, True)), (b"data", x.tobytes()), (b"mark", DATA)))
    holds("in.w64", x, 8000)
    content, x = recorded(WAV + ULAW)
    Path("in.w64").write_bytes(w64((b"fmt ", format_body(1, 8, 7, True)), (b"data", content[-len(x) :])))
    holds("in.w64", x, 8000)
    Path("in.w64").write_bytes(w64((b"fmt ", format_body(1, 64, 3, True)), (b"data", DATA)))
    brimstone.refuses("psd in.w64 out.npy", "W64 of doubles")


@pytest.mark.parametrize("extensible", [False, True])
def test_samples_in_wider_blocks_are_refused(brimstone, extensible):
    data = chunk(b"data", (noise(9000, "<i4") >> 8).tobytes())
    content = riff(format_chunk(1, 24, extensible=extensible, align=4), data)
    Path("in.wav").write_bytes(content)
    brimstone.refuses("psd in.wav out.npy", "24-bit samples in blocks of 4 bytes")
    brimstone.refuses("psd - out.npy --format wav", "24-bit samples in blocks of 4 bytes", input=content)


@pytest.mark.parametrize(("name", "order"), [("wav", "<I"), ("aiff", ">I")])
def test_a_whole_files_length_that_counts_its_header_changes_nothing(holds, name, order):
    content, x = recorded(FORMS[name])
    Path("in.wav").write_bytes(content[:4] + struct.pack(order, len(content)) + content[8:])
    holds("in.wav", x, 8000)


def test_flac_that_goes_on_after_its_stated_length_is_refused(brimstone):
    content = samples.write_sound("in.flac", noise((80000, 1), "i4"), FORMS["flac"])
    Path("in.flac").write_bytes(content[:22] + struct.pack(">I", 4096) + content[26:])
    brimstone.refuses("psd in.flac out.npy", "that length is false")


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("in.mp3", samples.MPEG + samples.LAYER_III),
        ("in.opus", OGG + samples.OPUS),
        ("in.caf", CAF + PCM_16),
        ("in.au", AU + PCM_16),
        ("in.aifc", AIFF + ULAW),
        ("no-extension", FLAC + PCM_16),
    ],
)
def test_whatever_libsndfile_recognises_is_read(brimstone, name, form):
    tone = (2**29 * np.sin(2 * np.pi * np.arange(8000) / 8)).astype("i4")
    samples.write_sound(name, tone[:, None], form)
    frequencies, density = np.loadtxt(brimstone(f"psd {name} -").splitlines()[1:], delimiter=",").T
    assert frequencies[density.argmax()] == 1000
    assert density.sum() * frequencies[1] == pytest.approx(0.25**2 / 2, rel=0.1)


def test_flac_that_libsndfile_cannot_read_is_named(brimstone):
    content = bytearray(samples.write_sound("in.flac", noise((999, 1), "i4"), FLAC + PCM_16))
    brimstone.refuses("psd - out.npy", "FLAC, which cannot be read from a pipe", input=content)
    content[20] |= 1  # the highest bit of the depth in its header
    Path("in.flac").write_bytes(content)
    brimstone.refuses("psd in.flac out.npy", "FLAC of a depth other than")


def test_raw_samples_that_start_like_mp3_are_not_taken_for_it(brimstone):
    Path("in.bin").write_bytes(b"\xff\xfb\x90\x40" + noise(100_000, "u1").tobytes())
    status, _, err = brimstone.run("psd in.bin out.npy")
    assert status == 1
    assert "give --format" in err
