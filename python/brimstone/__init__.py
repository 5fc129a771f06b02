"""FFTs, convolution and vector scaling on CPUs and NVIDIA GPUs, for NumPy, PyTorch and CuPy arrays."""

import importlib
from types import ModuleType

from . import _native, fft, scipy_backend, signal
from ._cache import plan_cache
from ._devices import DeviceInfo, devices
from ._pipeline import Block, pipeline, registered
from ._plan import Plan
from ._scale import scale

__all__ = [
    "Block",
    "DeviceInfo",
    "Plan",
    "devices",
    "fft",
    "pipeline",
    "plan_cache",
    "registered",
    "scale",
    "scipy_backend",
    "signal",
]
__version__ = _native.version()


def __getattr__(name: str) -> ModuleType:
    """brimstone.torch imports PyTorch, so it is loaded only once it is asked for."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(".torch", __name__)
