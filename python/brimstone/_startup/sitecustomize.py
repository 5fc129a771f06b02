"""Hand numpy.fft and scipy.fft to Brimstone if and when the program imports them.

`python -m brimstone run` puts this folder on PYTHONPATH, so every Python process below it starts here. That includes
other interpreters, which may be older and need not have Brimstone.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # importing typing would slow the start of every process
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_waiting = {"numpy.fft", "scipy.fft"}


def _serve(name: str) -> None:
    if name not in _waiting:
        return
    _waiting.remove(name)
    try:
        # NumPy 1 has other result types, and imports numpy.fft before Brimstone can be imported.
        if name == "numpy.fft" and sys.modules["numpy.version"].version.startswith("1."):
            raise ImportError("that needs NumPy 2 or later")
        from brimstone._serve import SERVERS

        SERVERS[name](sys.modules[name])
    except ImportError as error:
        print(f"brimstone: {name} is not served in {sys.executable}: {error}", file=sys.stderr)


class _ImportWatcher:
    """Lets the other finders do the work, and has the loader call _serve() when it is done."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_serve(module: ModuleType) -> None:
                execute(module)
                _serve(module.__name__)

            spec.loader.exec_module = execute_and_serve  # type: ignore[method-assign]
        return spec


def _import_the_hidden_sitecustomize() -> None:
    """Debian has one, for instance. The program also gets the search path that it would have had."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.meta_path.insert(0, _ImportWatcher())
for _name in _waiting & sys.modules.keys():
    _serve(_name)
_import_the_hidden_sitecustomize()
