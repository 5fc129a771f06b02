"""A backend for scipy.fft: `with scipy.fft.set_backend(brimstone.scipy_backend): ...`.

What Brimstone lacks (DCT, DST, Hankel transforms, long double) is handed back to SciPy.
"""

from collections.abc import Callable
from typing import Any

from . import fft
from ._recipe import UnsupportedPrecisionError
from ._request import DEFAULT_AXES, FAMILIES

__ua_domain__ = "numpy.scipy.fft"

_SERVED = {family + form: getattr(fft, family + form) for family in FAMILIES for form in DEFAULT_AXES}
_WORKERS_POSITION = 5


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    from scipy.fft import get_workers  # only SciPy calls this function, and brimstone imports without it

    function = _SERVED.get(method.__name__)
    if function is None or kwargs.get("plan") is not None:
        return NotImplemented
    # Under SciPy's name its rule holds: one thread, unless the call or set_workers() asks for more.
    workers = args[_WORKERS_POSITION] if len(args) > _WORKERS_POSITION else kwargs.get("workers")
    kwargs = {**kwargs, "workers": get_workers() if workers is None else workers}
    try:
        return function(*args[:_WORKERS_POSITION], **kwargs)
    except UnsupportedPrecisionError:
        return NotImplemented
