"""Listing devices, and the handles on them that all calls share."""

import functools
import os
import warnings
from typing import NamedTuple

from . import _native

# By name and thread count.
_handles: dict[tuple[str, int], _native.Device] = {}


class DeviceInfo(NamedTuple):
    name: str
    model: str
    architecture: str
    memory_bytes: int


def _warn_of_gpu_failure(stacklevel: int) -> None:
    if reason := _native.gpu_failure():
        warnings.warn(f"Brimstone can use only the CPU: {reason}", RuntimeWarning, stacklevel + 1)


def devices() -> list[DeviceInfo]:
    """List the CPU, then each GPU that the driver shows. A RuntimeWarning says why an installed driver offers none."""
    _warn_of_gpu_failure(stacklevel=2)
    return [DeviceInfo(*_native.describe_device(index)) for index in range(_native.device_count())]


def open_device(name: str, threads: int) -> _native.Device:
    key = name, threads if name == "cpu" else 0
    return _handles.get(key) or _handles.setdefault(key, _native.Device(*key))


@functools.lru_cache(maxsize=1)
def _default_name(_setting: str | None) -> str:
    """For that value of $BRIMSTONE_DEVICE. Opening a GPU only to learn its name takes milliseconds."""
    return _native.Device("", 0).name


def open_chosen_device(name: str | None, threads: int) -> _native.Device:
    """Open `name`, else $BRIMSTONE_DEVICE, else the first GPU, else the CPU, for a function that the user called."""
    if name:
        return open_device(name, threads)
    setting = os.environ.get("BRIMSTONE_DEVICE")
    chosen = _default_name(setting)
    if chosen == "cpu" and not setting:
        _warn_of_gpu_failure(stacklevel=3)
    return open_device(chosen, threads)


def trim_devices() -> None:
    for device in list(_handles.values()):
        device.trim()


def _forget_gpus() -> None:
    """A forked child cannot use them, and opening one anew says so."""
    _default_name.cache_clear()
    for key in list(_handles):
        if key[0] != "cpu":
            del _handles[key]


os.register_at_fork(after_in_child=_forget_gpus)
