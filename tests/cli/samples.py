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
SF_FLAC_16, SF_FLAC_24, SF_WAV_ULAW, SF_WAV_16_BIG_ENDIAN = 0x170002, 0x170003, 0x010010, 0x20010002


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


def format_chunk(channels, bits, tag=PCM, extensible=False):
    align = channels * bits // 8
    body = struct.pack("<HHIIHH", EXTENSIBLE if extensible else tag, channels, 8000, 8000 * align, align, bits)
    if extensible:
        body += struct.pack("<HHIH", 22, bits, 0, tag) + bytes.fromhex("000000001000800000aa00389b71")
    return chunk(b"fmt ", body)


def riff(*chunks, length=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), length)


def rf64(description, data, length=None, after=b""):
    sizes = struct.pack(
        "<QQQI", 48 + len(description) + len(data) + len(after), len(data) if length is None else length, 0, 0
    )
    return b"RF64\xff\xff\xff\xffWAVE" + chunk(b"ds64", sizes) + description + chunk(b"data", data, 2**32 - 1) + after


def write_sound(path, samples, encoding):
    """Frames by channels of int32 at full scale, through libsndfile."""
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    info = ctypes.create_string_buffer(struct.pack("qiiiii", 0, 8000, samples.shape[1], encoding, 0, 0), 32)
    sound = ctypes.c_void_p(library.sf_open(path.encode(), 0x20, info))
    assert library.sf_writef_int(sound, samples.tobytes(), ctypes.c_int64(len(samples))) == len(samples)
    library.sf_close(sound)


def npy(dictionary, data=b"", version=1):
    text = dictionary.encode() + b"\n"
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(text)) + text + data


def sigmf_metadata(datatype, captures=({"sample_start": 0},), **fields):
    def core(values):
        return {f"core:{key}": value for key, value in values.items()}

    top = core({"datatype": datatype, "version": "1.2.0", **fields})
    return json.dumps({"global": top, "captures": [core(capture) for capture in captures], "annotations": []})


def write_sigmf(data, datatype, **fields):
    Path("in.sigmf-data").write_bytes(data)
    Path("in.sigmf-meta").write_text(sigmf_metadata(datatype, **fields))


def tar(members, style=tarfile.PAX_FORMAT):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=style) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()
