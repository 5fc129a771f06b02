"""What differs between NumPy, CuPy and PyTorch arrays. The last two are used only if the caller has imported them."""

import functools
import sys
from collections.abc import Hashable
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# An array of any of the three; as an input, also whatever numpy.asarray takes.
Array: TypeAlias = Any


class View(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    dtype: str
    device: str
    regular: bool = True  # aligned, in native byte order, and with strides of whole elements


def _has_whole_strides(x: Array) -> bool:
    return all(stride % x.itemsize == 0 for stride in x.strides)


class NumPy:
    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def readable(self, x: Array) -> Array:
        """The argument as an array of this library, without a copy if it is one."""
        return np.asarray(x)

    def writable(self, x: Array, name: str) -> Array:
        """The same for an array that is to be written, and so cannot be converted."""
        if not isinstance(x, np.ndarray):
            raise TypeError(f"{name} must be an array, not {type(x).__name__}")
        if not x.flags.writeable:
            raise ValueError(f"{name} is read-only")
        if not self._is_regular(x):
            raise ValueError(f"{name} must be aligned and in native byte order, with strides of whole elements")
        return np.asarray(x)

    def converted(self, x: Array, dtype: str) -> Array:
        """A packed copy."""
        return x.astype(dtype, order="C")

    def key(self, x: Array) -> Hashable:
        """Equal for two arrays whose views are equal, and quicker to make."""
        return x.shape, x.strides, x.dtype, x.flags.aligned

    def view(self, x: Array) -> View:
        strides = tuple(stride // x.itemsize for stride in x.strides)
        return View(x.shape, strides, x.dtype.name, "cpu", self._is_regular(x))

    def address(self, x: Array) -> int:
        return int(x.ctypes.data)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def export(self, x: Array) -> object:
        """What the native module takes for `x`. Nothing is synchronised, since we use the library's own stream."""
        return x

    def stream(self, x: Array) -> int:
        return 0

    def _is_regular(self, x: Array) -> bool:
        flags = x.flags
        return bool(x.dtype.isnative and flags.aligned and (flags.forc or _has_whole_strides(x)))


class CuPy(NumPy):
    def readable(self, x: Array) -> Array:
        return x

    def writable(self, x: Array, name: str) -> Array:
        return x

    def key(self, x: Array) -> Hashable:
        return x.shape, x.strides, x.dtype, x.device.id

    def view(self, x: Array) -> View:
        return super().view(x)._replace(device=f"cuda:{x.device.id}")

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        with like.device:
            return self.module.empty(shape, dtype)

    def export(self, x: Array) -> object:
        return x.__dlpack__(stream=-1)

    def stream(self, x: Array) -> int:
        return int(self.module.cuda.get_current_stream(x.device.id).ptr)

    def _is_regular(self, x: Array) -> bool:
        return _has_whole_strides(x)


class PyTorch(NumPy):
    def readable(self, x: Array) -> Array:
        if x.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError("the tensor requires gradients, which Brimstone does not record: detach() it first")
        if not (x.is_cuda or x.is_cpu) or x.layout is not self.module.strided:
            raise TypeError(f"the tensor is {x.layout} on {x.device}, but must be strided, on cpu or cuda")
        return x.resolve_conj().resolve_neg()

    def writable(self, x: Array, name: str) -> Array:
        if self.readable(x) is not x:
            raise ValueError(f"{name} is a lazily conjugated or negated view, which cannot be written")
        # Autograd must learn that a tensor which it saved has changed.
        self.module.autograd.graph.increment_version(x)
        return x

    def converted(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(self.module, dtype), memory_format=self.module.contiguous_format)

    def key(self, x: Array) -> Hashable:
        return x.shape, x.stride(), x.device, x.dtype

    def view(self, x: Array) -> View:
        device = str(x.device) if x.is_cuda else "cpu"
        return View(tuple(x.shape), x.stride(), str(x.dtype).removeprefix("torch."), device)

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        return self.module.empty(shape, dtype=getattr(self.module, dtype), device=like.device)

    def export(self, x: Array) -> object:
        return self.module.to_dlpack(x)

    def stream(self, x: Array) -> int:
        return int(self.module.cuda.current_stream(x.get_device()).cuda_stream) if x.is_cuda else 0


Library: TypeAlias = NumPy
NUMPY = NumPy(np)


@functools.cache
def _foreign_library(name: str) -> Library:
    return (PyTorch if name == "torch" else CuPy)(sys.modules[name])


@functools.lru_cache(maxsize=64)
def _library_of_type(kind: type) -> Library:
    for name, array_type in (("torch", "Tensor"), ("cupy", "ndarray")):
        if issubclass(kind, getattr(sys.modules.get(name), array_type, ())):
            return _foreign_library(name)
    return NUMPY


def library_of(x: Array) -> Library:
    kind: type = type(x)
    return NUMPY if kind is np.ndarray else _library_of_type(kind)
