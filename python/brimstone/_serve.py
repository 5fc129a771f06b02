"""Taking the place of numpy.fft and scipy.fft in a program that knows nothing of Brimstone."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import scipy_backend
from ._arrays import NUMPY, library_of
from ._numpy_fft import stand_in_for
from ._planner import FUNCTIONS
from ._report import count_call


class _SciPyBackend:
    """Our backend, for NumPy's arrays alone: SciPy has its own rules for the type of a tensor's result."""

    __ua_domain__ = scipy_backend.__ua_domain__

    @staticmethod
    def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        x = args[0] if args else kwargs.get("x")
        result = scipy_backend.__ua_function__(method, args, kwargs) if library_of(x) is NUMPY else NotImplemented
        count_call("scipy.fft", method.__name__, x, served=result is not NotImplemented)
        return result


def _serve_scipy(module: ModuleType) -> None:
    # A registered backend comes before SciPy's own, and after any that the program sets.
    module.register_backend(_SciPyBackend)


def _serve_numpy(module: ModuleType) -> None:
    for name in FUNCTIONS.keys() & module.__all__:
        setattr(module, name, stand_in_for(getattr(module, name)))


SERVERS = {"numpy.fft": _serve_numpy, "scipy.fft": _serve_scipy}
