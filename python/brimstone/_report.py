"""Counting calls for `run --report`, in the lines that compat/report/report.h describes.

The workers of multiprocessing end without running exit handlers, so each call rewrites its count in the file at once.
Each thread has lines of its own, which the launcher sums.
"""

import contextlib
import os
import threading

import numpy as np

PATH = os.environ.get("BRIMSTONE_REPORT")

_COUNT = b"%019d\n"

# For a thread and the text of a line: the position of its count in the file, and that count.
_lines: dict[tuple[int, str], tuple[int, int]] = {}


def _write(path: str, text: str) -> None:
    key = threading.get_native_id(), text
    position, count = _lines.get(key, (0, 0))
    digits = _COUNT % (count + 1)
    # It is not kept open, since a program may close descriptors that it does not know.
    file = os.open(path, os.O_WRONLY if count else os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    try:
        if count:
            os.pwrite(file, digits, position)
        else:
            os.write(file, text.encode() + digits)
            position = os.lseek(file, 0, os.SEEK_CUR) - len(digits)
    finally:
        os.close(file)
    _lines[key] = position, count + 1


def count_call(library: str, function: str, x: object, served: bool) -> None:
    if not PATH:
        return
    subject = f"{x.dtype.name} {x.shape}" if isinstance(x, np.ndarray) else type(x).__name__
    with contextlib.suppress(OSError):  # a report is no reason to fail the program
        _write(PATH, f"{'served' if served else 'refused'}\t{library}\t{function} of {subject}\t")
