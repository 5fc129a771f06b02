"""Transforms arrays of GPU 1 while GPU 0 is current, under a mock CuPy whose two GPUs are the CPU.

It replaces modules for good, so test_foreign_arrays.py runs it in a process of its own.
"""

import contextlib
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import scipy.fft

from brimstone import _call, _native, fft

current = [0]
allocated_on, streams_of, plans_on = set(), set(), set()


class Array(np.ndarray):
    def __array_finalize__(self, source):
        self.gpu = getattr(source, "gpu", current[-1])

    @property
    def data(self):
        return SimpleNamespace(device_id=self.gpu, ptr=self.ctypes.data)


@contextlib.contextmanager
def device(ordinal):
    current.append(ordinal)
    yield
    current.pop()


def empty(shape, dtype):
    allocated_on.add(current[-1])
    return np.empty(shape, dtype).view(Array)


def get_current_stream(ordinal=None):
    streams_of.add(current[-1] if ordinal is None else ordinal)
    return SimpleNamespace(ptr=0)


def open_device(name, threads):
    plans_on.add(name)
    return SimpleNamespace(name=name)


cupy = sys.modules["cupy"] = ModuleType("cupy")
cupy.ndarray, cupy.empty, cupy.dtype = Array, empty, np.dtype
cupy.cuda = SimpleNamespace(
    Device=device, get_current_stream=get_current_stream, runtime=SimpleNamespace(getDevice=lambda: current[-1])
)
cpu, native_plan = _native.Device("cpu", 1), _native.Plan
_native.Plan = lambda _, descriptor: native_plan(cpu, descriptor)
_call.open_device = open_device

for name in ("fft", "rfft", "irfft", "fft2", "dct"):
    for dtype in ("i2", "f4", "f8"):
        host = np.random.default_rng(1).integers(-9, 9, (4, 256)).astype(dtype)
        with device(1):
            x = host.view(Array)
        result, expected = getattr(fft, name)(x), getattr(scipy.fft, name)(host.astype("f8"))
        assert result.gpu == 1
        assert np.linalg.norm(np.asarray(result) - expected) < 1e-6 * np.linalg.norm(expected)

assert (allocated_on, streams_of, plans_on, current) == ({1}, {1}, {"cuda:1"}, [0])
