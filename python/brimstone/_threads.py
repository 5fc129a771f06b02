"""How many threads a call on the CPU uses."""

import contextlib
import functools
import operator
import os
import threading
from collections.abc import Iterator
from typing import SupportsIndex

from . import _native

_PROCESSORS = os.cpu_count() or 1


class _ThreadSetting(threading.local):
    workers = 0  # from set_workers(); 0 for none


_this_thread = _ThreadSetting()
_process_workers = 0  # from threadpoolctl; 0 for none


@functools.cache
def _library_default() -> int:
    return _native.Device("cpu", 0).threads


# A worker process often gets processors or an environment of its own.
os.register_at_fork(after_in_child=_library_default.cache_clear)


def _count(workers: SupportsIndex) -> int:
    """Read SciPy's `workers`, which counts back from the number of processors if it is negative."""
    count = operator.index(workers)
    if count == 0:
        raise ValueError("workers must not be zero")
    if count < -_PROCESSORS:
        raise ValueError(f"workers value out of range; got {count}, must not be less than {-_PROCESSORS}")
    return count if count > 0 else _PROCESSORS + 1 + count


def threads_for(workers: SupportsIndex | None) -> int:
    """Return the thread count for a call. More threads than processors would only wait for one another."""
    asked = (_this_thread.workers or _process_workers) if workers is None else _count(workers)
    if not asked:
        return _library_default()
    return asked if asked < _PROCESSORS else _PROCESSORS


def get_workers() -> int:
    """Return what `workers` defaults to in this thread."""
    return _this_thread.workers or _process_workers or _library_default()


@contextlib.contextmanager
def set_workers(workers: SupportsIndex) -> Iterator[None]:
    """Set what `workers` defaults to in this thread, for the length of a `with` block."""
    previous = _this_thread.workers
    try:
        _this_thread.workers = _count(workers)
        yield
    finally:
        _this_thread.workers = previous


def _register_with_threadpoolctl() -> None:
    from threadpoolctl import LibController, register

    class Controller(LibController):  # type: ignore[misc]
        user_api = internal_api = "brimstone"
        filename_prefixes = ("_native.",)
        check_symbols = ("brimstone_python_module",)

        def get_num_threads(self) -> int:
            return _process_workers or _library_default()

        def set_num_threads(self, num_threads: int) -> None:
            global _process_workers
            # A limit ends by setting the count that it found.
            _process_workers = 0 if num_threads == _library_default() else max(operator.index(num_threads), 0)

        def get_version(self) -> str:
            return _native.version()

    register(Controller)


with contextlib.suppress(ImportError):
    _register_with_threadpoolctl()
