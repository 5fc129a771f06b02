"""Devices, and the `workers` argument."""

import functools
import operator
import os
from typing import NamedTuple

from . import _native


class DeviceInfo(NamedTuple):
    name: str
    model: str
    architecture: str
    memory_bytes: int


def devices() -> list[DeviceInfo]:
    """List the CPU, then each GPU that the driver shows."""
    return [DeviceInfo(*fields) for fields in _native.devices()]


def _threads_for(workers: int | None) -> int:
    if workers is None:
        return 0
    processors = os.cpu_count() or 1
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -processors:
        raise ValueError(f"workers value out of range; got {workers}, must not be less than {-processors}")
    return min(workers, processors) if workers > 0 else processors + 1 + workers


@functools.cache
def _open(name: str, threads: int) -> _native.Device:
    return _native.Device(name, threads)


def open_device(name: str, workers: int | None) -> _native.Device:
    """Return the shared handle on a device. The name "" means the default one."""
    threads = _threads_for(None if workers is None else operator.index(workers))
    return _open(name, 0 if name.startswith("cuda") else threads)
