"""What Brimstone needs of an array library, NumPy's answer, and which library an array belongs to."""

import functools
import importlib
import operator
import sys
from collections.abc import Callable, Hashable
from types import ModuleType
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._view import View


class Array(Protocol):
    """A NumPy, PyTorch or CuPy array."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, index: Any, /) -> Any: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...


class DeviceArray(Array, Protocol):
    """A PyTorch or CuPy array. A result has the same type."""

    @property
    def __cuda_array_interface__(self) -> object: ...


DeviceArrayT = TypeVar("DeviceArrayT", bound=DeviceArray)
ArrayT = TypeVar("ArrayT", bound=Array)
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# All that decides an array's View, in its library's own terms, so that it is quick to make and to look up. It pickles.
ViewKey: TypeAlias = tuple[Any, ...]


class Library(Hashable, Protocol[ArrayT]):
    """An array library. Indexing, assignment and its module's flip() and fft do whatever is not here."""

    @property
    def module(self) -> ModuleType: ...

    def readable(self, x: Any, /) -> ArrayT:
        """Return an argument as an array. Raise UnsupportedArrayError for one that is more than its memory."""

    def writable(self, x: Any, name: str, /) -> ArrayT:
        """The same for an array that is about to be written, and so is never copied."""

    def from_numpy(self, x: NDArray[Any], device: str, /) -> ArrayT:
        """`x` is packed and writable, and may be shared."""

    def to_numpy(self, x: ArrayT, /) -> NDArray[Any]:
        """Return the values on the host, with narrow floating types perhaps widened. On a GPU this waits."""

    def key(self, x: ArrayT, /) -> ViewKey: ...
    def view(self, key: ViewKey, /) -> View: ...
    def address(self, x: ArrayT, /) -> int: ...

    def stream(self, x: ArrayT, /) -> int:
        """Return the current stream of the array's GPU, or 0 on the CPU."""

    def allocator(self, shape: tuple[int, ...], dtype: str, device: str, /) -> Callable[[], ArrayT]:
        """Return a function that makes such arrays, packed and uninitialised."""

    def on_device(self, function: Callable[..., Result], /) -> Callable[..., Result]:
        """Return `function`, changed if need be so that its array operations run on its first argument's GPU."""

    def empty_cache(self, device: str, /) -> None:
        """Give the driver the GPU memory that the library's allocator holds unused."""


class UnsupportedArrayError(Exception):
    """The array is valid, but only its own library can transform it."""


# NumPy spells a name out anew each time, which a small array's first call feels.
_dtype_name = functools.lru_cache(maxsize=64)(operator.attrgetter("name"))


class _NumPy:
    module: ModuleType = np
    readable = to_numpy = staticmethod(np.asarray)
    key = staticmethod(operator.attrgetter("shape", "strides", "dtype", "flags.aligned"))
    address = staticmethod(_native.address)

    def writable(self, x: object, name: str) -> NDArray[Any]:
        if not isinstance(x, np.ndarray):
            raise TypeError(f"{name} must be an array, not {type(x).__name__}")
        if not x.flags.writeable:
            raise ValueError(f"{name} is read-only")
        return np.asarray(x)

    def from_numpy(self, x: NDArray[Any], device: str) -> NDArray[Any]:
        return x

    def view(self, key: ViewKey) -> View:
        shape, strides, dtype, aligned = key
        flaw = "" if aligned and dtype.isnative else "is not aligned and in native byte order"
        return View.from_byte_strides(shape, strides, _dtype_name(dtype), dtype.itemsize, "cpu", flaw)

    def stream(self, x: NDArray[Any]) -> int:
        return 0

    def allocator(self, shape: tuple[int, ...], dtype: str, device: str) -> Callable[[], NDArray[Any]]:
        return functools.partial(np.empty, shape, np.dtype(dtype))

    def on_device(self, function: Callable[..., Result]) -> Callable[..., Result]:
        return function

    def empty_cache(self, device: str) -> None:
        pass


NUMPY: Library[NDArray[Any]] = _NumPy()

# Each other library has a module here, named after it, which is imported only once the program has imported the
# library. These are the classes that stand for its arrays.
_ARRAY_CLASSES = {"torch": [("torch", "Tensor"), ("torch.fx", "Proxy")], "cupy": [("cupy", "ndarray")]}


def library_named(name: str) -> Library[Any]:
    library: Library[Any] = NUMPY if name == "numpy" else importlib.import_module(f"._{name}", __package__).LIBRARY
    return library


@functools.lru_cache(maxsize=64)
def _library_of_class(kind: type) -> Library[Any]:
    for name, classes in _ARRAY_CLASSES.items():
        if any(issubclass(kind, getattr(sys.modules.get(module), array, ())) for module, array in classes):
            return library_named(name)
    return NUMPY


def library_of(x: object) -> Library[Any]:
    kind: type = type(x)
    return NUMPY if kind is np.ndarray else _library_of_class(kind)


@functools.lru_cache(maxsize=64)
def _view_of_key(library: Library[Any], key: ViewKey) -> View:
    return library.view(key)


def view_of(x: Array) -> View:
    library = library_of(x)
    return _view_of_key(library, library.key(x))


def copier(library: Library[Any], copy: View) -> Callable[[Array], Any]:
    """Return a function that copies an array into a new packed one like `copy`, converting it."""
    if library is NUMPY:
        return operator.methodcaller("astype", np.dtype(copy.dtype), "C")  # quicker on small arrays than what follows
    allocate = library.allocator(copy.shape, copy.dtype, copy.device)

    def make_copy(x: Array) -> Any:
        result = allocate()
        result[...] = x
        return result

    return make_copy


def copy_of(x: Array) -> Any:
    library = library_of(x)
    return library.on_device(copier(library, view_of(x)))(x)


def beside(x: Any, other: Any) -> Any:
    """Return a second operand as an array of the first one's library."""
    if type(other) is type(x):
        return other
    library, others = library_of(x), library_of(other)
    if others is library:
        return other
    if others is not NUMPY:
        raise TypeError(f"an array of {library.module.__name__} cannot take one of {others.module.__name__} beside it")
    host = np.asarray(other)
    return library.from_numpy(host.astype(host.dtype.newbyteorder("="), "C"), view_of(library.readable(x)).device)


def retry_for_memory(
    device: str, function: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Result:
    """Call `function`. If the GPU is out of memory, take back what the array libraries hold unused, and call again."""
    try:
        return function(*args, **kwargs)
    except MemoryError:
        if device == "cpu":
            raise
    for name in _ARRAY_CLASSES.keys() & sys.modules.keys():
        library_named(name).empty_cache(device)
    return function(*args, **kwargs)
