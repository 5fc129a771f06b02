"""Runs each fuzz target from a few valid inputs, with a fixed seed: run_fuzzers.py FOLDER RUNS."""

import subprocess
import sys
import tempfile
from pathlib import Path

from samples import chunk, id3v2, kiwi_wav, npy, sigmf_metadata

CAPTURES = [
    {"sample_start": 2, "header_bytes": 3, "frequency": 9, "global_index": 5, "datetime": "2024-01-01T00:00:00.5Z"},
    {"sample_start": 7, "header_bytes": 1, "global_index": 90, "datetime": "2024-01-01T00:00:09Z"},
    {"sample_start": 9, "datetime": "2024-01-01T00:01:00Z"},
]
NOTES = [{"sample_start": 2, "sample_count": 3}]
FIELDS = {"num_channels": 2, "offset": 1, "trailing_bytes": 5, "sample_rate": 8, "extensions": [{"optional": True}]}
SEEDS = {
    "kiwi": [kiwi_wav(bytes(24), 8)],
    "npy": [
        npy("{'descr': '>i2', 'fortran_order': True, 'shape': (9, 2), }", bytes(99)),
        npy("{'descr': '<c8', 'fortran_order': False, 'shape': (1, 3, 0, 2)}", bytes(99), version=2),
        npy("{'descr': '<f2', 'fortran_order': False, 'shape': (40,)}", bytes(99), version=3),
    ],
    "sigmf": [sigmf_metadata("ci16_be", CAPTURES, NOTES, **FIELDS).encode()],
    "sound": [
        id3v2(b"odd")
        + chunk(b"LIST", b"INFO.")
        + bytes(9)
        + b"APETAGEX"
        + bytes(24)
        + b"TAG"
        + bytes(125)
        + b"RIFF1234",
        b"RIFF : 90 (should be 9)\n  Block Align : 4\n  Bit Width : 24\n    format : u-law\ndata : 9 (should be 8)\n",
    ],
    "words": [
        b"1,-2,3",
        b"2.4MHz,1/128",
        b"(3+4e2j)",
        b"kaiser:8.6",
        b"tukey",
        b"cu16_be",
        b"r2c 8x9 b2 f64 inplace",
        b"gqrx_1_2_3_4_fc.raw",
        b"a-4_5MHz-1MSps.cs8",
        b"20240101T120000Z_7_iq.wav",
        b"baseband_5Hz_.wav",
    ],
}


def main(folder: Path, runs: int) -> None:
    for name, seeds in SEEDS.items():
        with tempfile.TemporaryDirectory() as corpus:
            for index, seed in enumerate(seeds):
                Path(corpus, str(index)).write_bytes(seed)
            options = ["-seed=1", f"-runs={runs}", "-timeout=10", "-close_fd_mask=2", "-verbosity=0"]
            command = [folder / f"fuzz_{name}", *options, f"-artifact_prefix={folder}/", corpus]
            result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode != 0:
            sys.exit(result.stderr)
        print(f"fuzz_{name}: {runs} inputs, no fault")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
