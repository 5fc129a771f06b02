"""Test signals, the files that hold them, and what SciPy makes of them."""

import ctypes
import io
import json
import struct
import tarfile
from pathlib import Path

import numpy as np
import scipy.signal

PCM, IEEE_FLOAT, EXTENSIBLE = 1, 3, 0xFFFE

# libsndfile's numbers for containers and encodings, which add up to a format.
WAV, AIFF, AU, NIST, W64, SDS, FLAC, CAF, OGG, RF64 = (n << 16 for n in (1, 2, 3, 7, 0xB, 0x11, 0x17, 0x18, 0x20, 0x22))
PCM_16, PCM_24, PCM_32, FLOAT, ULAW, ALAW, IMA_ADPCM, VORBIS, BIG_ENDIAN = 2, 3, 4, 6, 0x10, 0x11, 0x12, 0x60, 2 << 28
MPEG, LAYER_III, OPUS = 0x23 << 16, 0x82, 0x64


def noise(shape, dtype):
    random, dtype = np.random.default_rng(1), np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(limits.min, limits.max, shape, dtype.newbyteorder("="), endpoint=True).astype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    values = np.asarray(random.standard_normal(shape))
    return np.asarray(values + 1j * random.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def widened(x):
    return x.astype(np.result_type(x, np.float64))


def as_complex(pairs):
    pairs = widened(pairs).reshape(-1, 2)
    return pairs[:, 0] + 1j * pairs[:, 1]


def assert_close(actual, expected):
    """In the L2 norm, to what a few roundings in the result's precision allow."""
    assert actual.shape == expected.shape
    tolerance = 1e-6 if actual.dtype in (np.float32, np.complex64) else 4e-15
    assert np.linalg.norm((actual - expected).ravel()) <= tolerance * np.linalg.norm(expected.ravel())


def spectrogram(x, **options):
    """Frequencies in ascending order, times, and frames by bins."""
    f, t, density = scipy.signal.spectrogram(widened(x), detrend=False, return_onesided=np.isrealobj(x), **options)
    order = np.argsort(f)
    return f[order], t, density[order].T


def welch(x, **options):
    f, density = scipy.signal.welch(widened(x), detrend=False, return_onesided=np.isrealobj(x), **options)
    order = np.argsort(f)
    return f[order], density[order]


def chunk(name, body, length=None):
    return name + struct.pack("<I", len(body) if length is None else length) + body + b"\0" * (len(body) % 2)


def format_body(channels, bits, tag=PCM, extensible=False, align=None):
    align = align or channels * bits // 8
    body = struct.pack("<HHIIHH", EXTENSIBLE if extensible else tag, channels, 8000, 8000 * align, align, bits)
    if extensible:
        body += struct.pack("<HHIH", 22, bits, 0, tag) + bytes.fromhex("000000001000800000aa00389b71")
    return body


def format_chunk(*arguments, **options):
    return chunk(b"fmt ", format_body(*arguments, **options))


MONO = noise(1024, "<i2")
DATA, FORMAT = MONO.tobytes(), format_chunk(1, 16)


def w64(*chunks):
    """Of pairs of a name and a body."""

    def framed(guid, body):
        return guid + struct.pack("<Q", 24 + len(body)) + body + bytes(-len(body) % 8)

    rest = bytes.fromhex("f3acd3118cd100c04f8edb8a")
    content = b"wave" + rest + b"".join(framed(name + rest, body) for name, body in chunks)
    return framed(b"riff" + bytes.fromhex("2e91cf11a5d628db04c10000"), content)


def id3v2(body):
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


def riff(*chunks, length=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), length)


def kiwi_wav(data, block_bytes):
    blocks = (data[at : at + block_bytes] for at in range(0, len(data), block_bytes))
    return riff(format_chunk(2, 16), *(chunk(b"kiwi", bytes(10)) + chunk(b"data", block) for block in blocks))


def rf64(description, data, length=None, after=b""):
    sizes = struct.pack(
        "<QQQI", 48 + len(description) + len(data) + len(after), len(data) if length is None else length, 0, 0
    )
    return b"RF64\xff\xff\xff\xffWAVE" + chunk(b"ds64", sizes) + description + chunk(b"data", data, 2**32 - 1) + after


def open_sound(path, mode, channels=0, form=0):
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    info = ctypes.create_string_buffer(struct.pack("qiiiii", 0, 8000, channels, form, 0, 0), 32)
    return library, ctypes.c_void_p(library.sf_open(path.encode(), mode, info)), struct.unpack_from("q", info)[0]


def write_sound(path, samples, form):
    """Frames by channels of int32 at full scale, through libsndfile. Returns the file's bytes."""
    library, sound, _ = open_sound(path, 0x20, samples.shape[1], form)
    assert library.sf_writef_int(sound, samples.tobytes(), ctypes.c_int64(len(samples))) == len(samples)
    library.sf_close(sound)
    return Path(path).read_bytes()


def read_sound(path):
    """What libsndfile decodes from a file of one channel."""
    library, sound, frames = open_sound(path, 0x10)
    x = np.zeros(frames)
    assert library.sf_readf_double(sound, ctypes.c_void_p(x.ctypes.data), ctypes.c_int64(frames)) == frames
    library.sf_close(sound)
    return x


def npy(dictionary, data=b"", version=1):
    text = dictionary.encode() + b"\n"
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(text)) + text + data


def sigmf_metadata(datatype, captures=({"sample_start": 0},), annotations=(), **fields):
    def core(values):
        return {f"core:{key}": value for key, value in values.items()}

    top = core({"datatype": datatype, "version": "1.2.0", **fields})
    return json.dumps(
        {"global": top, "captures": list(map(core, captures)), "annotations": list(map(core, annotations))}
    )


def write_sigmf(data, datatype, **fields):
    Path("in.sigmf-data").write_bytes(data)
    Path("in.sigmf-meta").write_text(sigmf_metadata(datatype, **fields))


def sparse_tar(name, size, pieces, others):
    """As tar --sparse --format=pax writes a file whose `pieces` map offsets to bytes, and then the other members."""
    numbers = [len(pieces) + 1, *(n for at, piece in pieces.items() for n in (at, len(piece))), size, 0]
    content = "".join(f"{n}\n" for n in numbers).encode().ljust(512, b"\0") + b"".join(pieces.values())
    entry = tarfile.TarInfo("GNUSparseFile.0/" + name)
    entry.size = len(content)
    fields = {"major": 1, "minor": 0, "name": name, "realsize": size}
    entry.pax_headers = {f"GNU.sparse.{key}": str(value) for key, value in fields.items()}
    return entry.tobuf(tarfile.PAX_FORMAT) + content + bytes(-len(content) % 512) + tar(others)


def tar(members, style=tarfile.PAX_FORMAT):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=style) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()
