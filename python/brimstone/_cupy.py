"""CuPy as an array library."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import cupy
from numpy.typing import NDArray

from ._arrays import Library, Result, ViewKey
from ._view import View, has_whole_strides


def _ordinal(device: str) -> int:
    return int(device.removeprefix("cuda:"))


def _call_on(ordinal: int, function: Callable[..., Result], *arguments: object) -> Result:
    if cupy.cuda.runtime.getDevice() == ordinal:  # switching takes microseconds
        return function(*arguments)
    with cupy.cuda.Device(ordinal):
        return function(*arguments)


class _CuPy:
    module: ModuleType = cupy

    def readable(self, x: cupy.ndarray) -> cupy.ndarray:
        if x.flags.c_contiguous or has_whole_strides(x.shape, x.strides, x.itemsize):
            return x
        # CuPy's own kernels fault on misaligned elements, so they are copied as bytes.
        with x.device:
            as_bytes = cupy.ndarray((*x.shape, x.itemsize), "uint8", x.data, (*x.strides, 1))
            return as_bytes.copy().view(x.dtype)[..., 0]

    def writable(self, x: cupy.ndarray, name: str) -> cupy.ndarray:
        return x

    def from_numpy(self, x: NDArray[Any], device: str) -> cupy.ndarray:
        return _call_on(_ordinal(device), cupy.asarray, x)

    def to_numpy(self, x: cupy.ndarray) -> NDArray[Any]:
        host: NDArray[Any] = _call_on(x.data.device_id, x.get)
        return host

    def key(self, x: cupy.ndarray) -> ViewKey:
        return x.shape, x.strides, x.dtype, x.data.device_id

    def view(self, key: ViewKey) -> View:
        shape, strides, dtype, ordinal = key
        return View.from_byte_strides(shape, strides, dtype.name, dtype.itemsize, f"cuda:{ordinal}")

    def address(self, x: cupy.ndarray) -> int:
        return int(x.data.ptr)

    def stream(self, x: cupy.ndarray) -> int:
        return int(cupy.cuda.get_current_stream(x.data.device_id).ptr)

    def allocator(self, shape: tuple[int, ...], dtype: str, device: str) -> Callable[[], cupy.ndarray]:
        return functools.partial(_call_on, _ordinal(device), cupy.empty, shape, cupy.dtype(dtype))

    def on_device(self, function: Callable[..., Result]) -> Callable[..., Result]:
        return lambda x, *others: _call_on(x.data.device_id, function, x, *others)

    def empty_cache(self, device: str) -> None:
        _call_on(_ordinal(device), cupy.get_default_memory_pool().free_all_blocks)


LIBRARY: Library[cupy.ndarray] = _CuPy()
