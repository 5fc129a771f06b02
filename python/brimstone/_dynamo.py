"""Keeping torch.compile out of this package, so that a call is a graph break and runs as it does anywhere else.

It would otherwise compile our functions, whose results come from writes through raw addresses that it cannot see. It
does so for NumPy arrays too.
"""

import functools
import sys
from collections.abc import Callable

from ._arrays import Parameters, Result

# Its presence in sys.modules is the quick test that callers make first.
DYNAMO = "torch._dynamo"


def is_compiling() -> bool:
    """Whether this code is being traced, or the functions that it calls would be."""
    torch = sys.modules["torch"]
    try:
        return bool(torch.compiler.is_dynamo_compiling() or torch._C._dynamo.eval_frame.get_eval_frame_callback())
    except AttributeError:  # an older PyTorch, which cannot say
        return False


def uncompiled(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    disabled: Callable[Parameters, Result] = sys.modules["torch"].compiler.disable(function)
    return disabled


def never_compiled(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """For a function that can afford one more call than making the test itself."""

    @functools.wraps(function)
    def guarded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return (uncompiled(function) if DYNAMO in sys.modules and is_compiling() else function)(*args, **kwargs)

    return guarded
