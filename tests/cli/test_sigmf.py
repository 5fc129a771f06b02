"""SigMF pairs and archives."""

import codecs
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import samples
from samples import DATA, MONO, as_complex, assert_close, noise, spectrogram, write_sigmf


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
        ({"extensions": [{"name": "packed", "version": "1", "optional": False}]}, "extension 'packed'"),
        ({"annotations": [{"sample_start": 500, "sample_count": 13}]}, "annotation 0 reaches to 513"),
        ({"annotations": [{"sample_start": 513}]}, "truncated"),
        ({"trailing_bytes": 1}, "ends inside a sample"),
        ({"sample_rate": None, "captures": [{"sample_start": 0, "frequency": 1e9}]}, "give --rate"),
        ({"sample_rate": 1e300}, "not from"),
        ({"captures": [{"sample_start": 0, "global_index": 99}, {"sample_start": 9, "global_index": 0}]}, "goes back"),
        ({"datatype": "a\x9b2J\x1b\u202e\u00e9"}, "'a?2J??\u00e9'"),
    ],
)
def test_bad_sigmf_is_refused(brimstone, fields, cause):
    write_sigmf(DATA, **{"datatype": "ci16_le", **fields})
    brimstone.refuses("psd in.sigmf-meta out.npy", cause)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.sigmf", ARCHIVE[:2000], "ends inside a.sigmf-data"),
        ("in.sigmf", DATA, "not a tar"),
        ("in.sigmf", samples.tar({"a.sigmf-meta": METADATA}), "no .sigmf-data"),
        ("in.sigmf", samples.tar({"a.sigmf-meta": METADATA, "b.sigmf-meta": METADATA}), "several"),
        ("in.sigmf-meta", b'{"global":\n{,', "line 2"),
        (
            "in.sigmf",
            samples.tar({"a.sigmf-meta": samples.sigmf_metadata("ri8", metadata_only=True).encode()}),
            "no samples",
        ),
        ("in.sigmf", samples.sparse_tar("a.sigmf-data", 2**50, {}, {"a.sigmf-meta": METADATA}), "limit is 2^40"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_or_bad_json_is_refused(brimstone, name, content, cause):
    Path(name).write_bytes(content)
    brimstone.refuses(f"psd {name} out.npy", cause)


def test_metadata_has_limits(brimstone):
    Path("in.sigmf-meta").write_text("[" + "{}," * 2**22 + "{}]")
    brimstone.refuses("psd in.sigmf-meta out.npy", "limit is 2^22 objects")


def test_what_the_specification_lets_a_reader_ignore_is_ignored(holds):
    optional = [{"name": "antenna", "version": "1", "optional": True}]
    notes = [{"sample_start": 1000, "sample_count": 24, "comment": '{["' * 9}]
    write_sigmf(DATA, "ri16_le", metadata_only=True, dataset="in.sigmf-data", extensions=optional, annotations=notes)
    holds("in.sigmf-meta", MONO / 2**15)


def test_a_centre_without_a_rate_gets_a_warning(holds):
    write_sigmf(DATA, "ri16_le", captures=[{"sample_start": 0, "frequency": 1e9}])
    holds("in.sigmf-meta", MONO / 2**15, warning="no sample rate")


@pytest.mark.parametrize("pieces", [{}, {0: DATA, 8192: DATA}, {4096: DATA, 10240: DATA}], ids=["all", "end", "start"])
def test_the_holes_of_a_sparse_archive_are_zeros(holds, pieces):
    whole = bytearray(12288)
    for at, piece in pieces.items():
        whole[at : at + len(piece)] = piece
    Path("in.sigmf").write_bytes(samples.sparse_tar("a.sigmf-data", len(whole), pieces, {"a.sigmf-meta": METADATA}))
    holds("in.sigmf", np.frombuffer(whole[3:-1], "<i2") / 2**15)


@pytest.mark.parametrize(
    "marks",
    [
        [{"global_index": 7000}, {"global_index": 7100}, {"global_index": 12_300}],
        [{}, {}, {"global_index": 5300}],
        [{"datetime": f"2024-01-01T00:00:0{seconds}Z"} for seconds in ("0.000", "0.103", "5.303")],
    ],
    ids=["index", "one index", "clock"],
)
def test_frames_after_a_gap_have_their_own_times_and_none_spans_it(brimstone, marks):
    captures = [{"sample_start": start, **mark} for start, mark in zip((0, 100, 300), marks, strict=True)]
    write_sigmf(DATA, "ri16_le", sample_rate=1000, captures=captures)
    options = {"fs": 1000, "nperseg": 64, "noverlap": 32, "window": "hann"}
    (_, early_times, early), (_, late_times, late) = (spectrogram(x / 2**15, **options) for x in np.split(MONO, [300]))

    def table(words):
        text = brimstone(f"{words} in.sigmf-meta - --size 64 --overlap 32 --window hann")
        return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)

    rows = table("spectrogram")
    np.testing.assert_allclose(rows[:, 0], [*early_times, *(late_times + 5.3)])
    assert_close(rows[:, 1:].astype("f4"), np.vstack([early, late]))
    assert_close(table("psd")[:, 1].astype("f4"), np.vstack([early, late]).mean(0))
    assert_close(table("psd --max-hold")[:, 1].astype("f4"), np.vstack([early, late]).max(0))
    assert_close(table("psd --every 99")[:, 1:].astype("f4"), np.array([early.mean(0), late.mean(0)]))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PACKERS = {
    "in.sigmf": samples.tar,
    "in.sigmf.gz": lambda members: gzip.compress(samples.tar(members)),
    "IN.SIGMF.XZ": lambda members: lzma.compress(samples.tar(members)),
    "in.sigmf.zip": zipped,
    "stored.sigmf.zip": lambda members: zipped(members, zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("dataset", [None, "capture.bin"])
def test_archives_as_people_pack_them(brimstone, holds, name, dataset):
    metadata = codecs.BOM_UTF8 + samples.sigmf_metadata("ri16_le", dataset=dataset).encode()
    members = {"a/._A.SIGMF-META": b"Mac", "a/A.SIGMF-META": metadata, f"a/{dataset or 'A.SIGMF-DATA'}": DATA}
    content = PACKERS[name](members | {"__MACOSX/a/._A.SIGMF-DATA": b"Mac"})
    Path(name).write_bytes(content)
    holds(name, MONO / 2**15)
    Path(name).write_bytes(content[: content.find(DATA) + 99 if DATA in content else len(content) // 2])
    assert brimstone.run(f"psd {name} out.csv")[0] == 1


def test_a_zip_file_with_a_wrong_checksum_is_refused(brimstone):
    members = {"a.sigmf-meta": samples.sigmf_metadata("ri16_le"), "a.sigmf-data": DATA}
    Path("in.sigmf.zip").write_bytes(zipped(members, zipfile.ZIP_STORED).replace(DATA, DATA[::-1]))
    brimstone.refuses("psd in.sigmf.zip out.npy", "damaged")


@pytest.mark.parametrize("name", ["IN.SIGMF-META", "IN.SIGMF-DATA"])
def test_a_pair_may_be_named_in_capitals(holds, name):
    write_sigmf(DATA, "ri16_le")
    for path in list(Path().iterdir()):
        path.rename(path.name.upper())
    holds(name, MONO / 2**15)


def test_indices_that_count_nanoseconds_since_1970_stay_exact(holds):
    origin = 1_700_000_000_000_000_001
    captures = [{"sample_start": origin + at, "global_index": 2 * origin + at, "header_bytes": 1} for at in (0, 3)]
    notes = [{"sample_start": origin + 1000, "sample_count": 24}]
    write_sigmf(b"H" + DATA[:6] + b"H" + DATA[6:], "ri16_le", captures=captures, annotations=notes, offset=origin)
    holds("in.sigmf-meta", MONO / 2**15)


def test_a_huge_number_in_another_field_does_no_harm(holds):
    write_sigmf(DATA, "ri16_le", serial=10**30)
    holds("in.sigmf-meta", MONO / 2**15)
