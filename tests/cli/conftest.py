"""Runs the programs of the build tree that $BRIMSTONE_BUILD names, each test in a folder of its own."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import assert_close, spectrogram

BUILD = Path(os.environ.get("BRIMSTONE_BUILD", Path(__file__).parents[2] / "build")).resolve()


class Program:
    def __init__(self, path):
        self.path = str(path)

    def command(self, words):
        """`words` is a list, or a string of words that hold no spaces."""
        return [self.path, *(words.split() if isinstance(words, str) else map(str, words))]

    def run(self, words="", **options):
        options.setdefault("input", b"")
        result = subprocess.run(self.command(words), capture_output=True, timeout=120, check=False, **options)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def __call__(self, words="", warning=None, note=None, **options):
        """Expects success, in silence or with that warning or note. Returns standard output."""
        status, out, err = self.run(words, **options)
        assert status == 0, err
        if warning or note:
            assert err.startswith("brimstone: warning: " if warning else "brimstone: note: ")
            assert (warning or note) in err
        else:
            assert err == ""
        return out

    def refuses(self, words, cause, **options):
        """Expects one line that names the cause, and every file as it was."""
        before = folder_contents()
        status, out, err = self.run(words, **options)
        assert status in (1, 2), err
        assert out == ""
        assert len(err.splitlines()) == 1
        assert err.startswith("brimstone: ")
        assert cause in err
        assert folder_contents() == before


def folder_contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def _own_folder_on_the_cpu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BRIMSTONE_DEVICE", "cpu")


@pytest.fixture(scope="session")
def brimstone():
    return Program(BUILD / "brimstone")


@pytest.fixture(scope="session")
def program():
    return lambda path: Program(BUILD / path)


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request, brimstone):
    if request.param not in [line.split()[0].split(":")[0] for line in brimstone("devices").splitlines()]:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def holds(brimstone):
    """Checks a recording's samples by its spectrogram, whose frames show any that are out of place."""

    def check(words, x, rate=1, **options):
        brimstone(f"spectrogram {words} out.npy --size 16 --overlap 0 --window boxcar", **options)
        assert_close(np.load("out.npy"), spectrogram(x, fs=rate, nperseg=16, noverlap=0, window="boxcar")[2])

    return check
