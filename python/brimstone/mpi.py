"""One transform of an array that is spread over the ranks of an mpi4py communicator."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from ._arrays import Array, ArrayT, copier, library_of, view_of
from ._descriptor import Descriptor
from ._devices import open_device
from ._dtypes import DType, is_complex, name_of, precision_for, wide_dtype
from ._native import MAX_RANK, Direction, Kind
from ._planner import FUNCTIONS, of_type
from ._request import Integers, Norm, as_tuple, problem_of, resolve_axes
from ._threads import threads_for
from ._view import View

try:
    from mpi4py import MPI

    from . import _native_mpi
except ImportError as error:
    raise ImportError(
        "brimstone.mpi needs mpi4py, and a Brimstone that was built where MPI's headers are installed. On Debian: "
        "apt install libopenmpi-dev, then pip install mpi4py, then install Brimstone again with --no-cache-dir"
    ) from error

__all__ = ["Box", "Counts", "Plan"]

Box: TypeAlias = tuple[slice, ...]
Split: TypeAlias = Literal["slabs", "pencils"] | None
_Result = TypeVar("_Result")

_SPLITS = None, "slabs", "pencils"  # in the order of brim_mpi_split
_OPPOSITE_KINDS = {Kind.R2C: Kind.C2R, Kind.C2R: Kind.R2C}


class Counts(NamedTuple):
    """What one call costs this rank. Ranks that share memory send nothing."""

    reshapes: int
    messages: int
    bytes: int
    workspace_bytes: int
    pinned_bytes: int


def _together(comm: MPI.Intracomm, function: Callable[[], _Result]) -> _Result:
    """Call `function`, and if it raises on any rank, raise on all."""
    failure, first = None, np.array([comm.size], np.intc)
    try:
        result = function()
    except Exception as error:
        failure, first[0] = error, comm.rank
    comm.Allreduce(MPI.IN_PLACE, first, MPI.MIN)
    if first[0] == comm.size:
        return result
    kind = next((kind for kind in (TypeError, ValueError, MemoryError) if isinstance(failure, kind)), RuntimeError)
    raise comm.bcast(kind(f"rank {comm.rank}: {failure}"), int(first[0])) from failure


def _resolve_box(box: slice | Iterable[slice], shape: tuple[int, ...], name: str) -> Box:
    slices = [box] if isinstance(box, slice) else list(box)
    if len(slices) > len(shape) or not all(isinstance(s, slice) and s.step in (None, 1) for s in slices):
        raise ValueError(f"{name} is {box!r}, but must be at most {len(shape)} slices, with no steps")
    slices += [slice(None)] * (len(shape) - len(slices))
    ranges = [range(n)[s] for s, n in zip(slices, shape, strict=True)]
    return tuple(slice(r.start, r.start + len(r)) for r in ranges)


def _shape_of(box: Box) -> tuple[int, ...]:
    return tuple(s.stop - s.start for s in box)


class Plan:
    """One function of brimstone.fft, such as "rfftn", on an array of which each rank of `comm` holds a box.

    `shape` is that of the whole transform, so for a real one that of the real array, and `dtype` gives the precision.
    A box is a tuple of slices that picks this rank's part out of the whole input or output. Those that are not given
    are slabs or pencils, which leave the spectrum split along other axes. `axes`, `norm`, `type`, `orthogonalize` and
    `workers` are as in SciPy, and no axes at all only moves the data. Planning and calls are collective, and so are
    their errors. str() describes the stages.
    """

    def __init__(
        self,
        function: str,
        shape: Integers,
        dtype: DType = np.float64,
        *,
        comm: MPI.Intracomm = MPI.COMM_WORLD,
        in_box: slice | Iterable[slice] | None = None,
        out_box: slice | Iterable[slice] | None = None,
        split: Split = None,
        axes: Integers = None,
        norm: Norm = None,
        type: SupportsIndex | None = None,
        orthogonalize: bool | None = None,
        device: str = "cpu",
        workers: int | None = None,
        in_place: bool = False,
    ) -> None:
        if not _native_mpi.is_running():
            raise RuntimeError("MPI is not running, or mpi4py uses another MPI library than Brimstone was built with")

        def read_arguments() -> None:
            if function not in FUNCTIONS:
                raise ValueError(f'function is {function!r}, but must name a transform of brimstone.fft, like "rfftn"')
            self._family, usual_axes = FUNCTIONS[function]
            if type is not None or orthogonalize is not None:
                self._family = of_type(self._family, 2 if type is None else type, orthogonalize)
            self._shape = as_tuple(shape, "shape") or ()
            if not 0 < len(self._shape) <= MAX_RANK or min(self._shape) < 1:
                raise ValueError(f"shape is {shape}, but must have 1 to {MAX_RANK} lengths of at least 1")
            self._axes = resolve_axes(len(self._shape), None, as_tuple(usual_axes if axes is None else axes, "axes"))
            if self._family.kind in _OPPOSITE_KINDS and self._axes and self._axes[-1] != max(self._axes):
                raise ValueError(f"axes is {axes}, but the last of them, which is halved, must be the highest")
            if split not in _SPLITS:
                raise ValueError(f'split is {split!r}, but must be "slabs", "pencils" or None')
            self._precision, self._threads = precision_for(name_of(dtype)), threads_for(workers)
            self._device = open_device(device, self._threads).name
            self._describe(in_box, out_box, split)

        self._comm, self._norm, self._in_place = comm, norm, bool(in_place)
        _together(comm, read_arguments)
        self._plan()

    def _describe(self, in_box: Any, out_box: Any, split: Split) -> None:
        request = tuple(self._shape[axis] for axis in self._axes), tuple(self._axes), self._norm
        problem = problem_of(self._family, request, self._shape)
        kind, direction = problem.kind, problem.direction
        self._descriptor = Descriptor(kind, direction, self._precision, self._shape, scale=problem.scale)
        self._descriptor.in_place, self._descriptor.orthogonal = self._in_place, problem.orthogonal
        self._descriptor.r2r = [] if problem.r2r is None else [problem.r2r] * len(self._shape)
        from_spectrum = kind == Kind.C2R or (kind != Kind.R2C and direction == Direction.INVERSE)

        def side(box: Any, name: str, lengths: dict[int, int], is_spectrum: bool) -> tuple[Box, View]:
            shape = tuple(lengths.get(axis, n) for axis, n in enumerate(self._shape))
            if box is None:
                whole = Descriptor(Kind.C2C, direction, self._precision, shape)
                axes = _native_mpi.suggest(whole, _SPLITS.index(split), self._comm.rank, self._comm.size, is_spectrum)
                box = [slice(start, start + count) for start, count, _ in axes]
            box = _resolve_box(box, shape, name)
            dtype = wide_dtype(self._precision, kind == Kind.C2C or (kind != Kind.R2R and is_spectrum))
            return box, View.packed(_shape_of(box), dtype, self._device)

        self._in_box, self._in = side(in_box, "in_box", problem.in_lengths(), from_spectrum)
        self._out_box, self._out = side(out_box, "out_box", problem.out_lengths(), not from_spectrum)

    def _plan(self) -> None:
        sides = (self._in_box, self._in), (self._out_box, self._out)
        x, out = (list(zip([s.start for s in box], view.shape, view.strides, strict=True)) for box, view in sides)
        skipped = sum(1 << axis for axis in range(len(self._shape)) if axis not in self._axes)
        self._native = _native_mpi.Plan(
            self._comm.py2f(), self._device, self._threads, self._descriptor, x, out, skipped
        )

    def inverse(self) -> "Plan":
        """Plan the transform that undoes this one, from its output boxes to its input boxes."""
        plan, (kind, direction, *_) = copy.copy(self), self._family
        plan._family = self._family._replace(kind=_OPPOSITE_KINDS.get(kind, kind), direction=Direction(-direction))
        plan._describe(self._out_box, self._in_box, None)
        plan._plan()
        return plan

    def __call__(self, x: ArrayT, *, out: ArrayT | None = None) -> ArrayT:
        """Transform this rank's box, and return when the result is complete.

        `out` is packed. A plan that is in place needs an `out` that starts where `x` does, by default `x` itself.
        """
        source, result = _together(self._comm, lambda: self._arrays(x, out))
        library = library_of(source)
        self._native.execute(library.address(source), library.address(result), library.stream(source))
        return result

    def _arrays(self, x: ArrayT, out: ArrayT | None) -> tuple[ArrayT, ArrayT]:
        library = library_of(x)
        x = library.writable(x, "x") if self._in_place else library.readable(x)
        given = view_of(x)
        if (given.shape, given.device) != (self._in.shape, self._device):
            raise ValueError(
                f"x has shape {given.shape} on {given.device}, but its box has {self._in.shape} on {self._device}"
            )
        precision_for(given.dtype)  # refuses long double
        if is_complex(given.dtype) and not is_complex(self._in.dtype):
            raise TypeError("x must be a real sequence")
        if out is None:
            out = x if self._in_place else library.allocator(self._out.shape, self._out.dtype, self._device)()
        if library_of(out) is not library:
            raise TypeError(f"out must be an array of {library.module.__name__}, as x is")
        _require_like(library.writable(out, "out"), self._out, "out")
        if self._in_place:
            _require_like(x, self._in, "x of a plan that is in place")
        elif not _is_like(given, self._in) or (
            library.address(out) - library.address(x) in given.distances_that_meet(self._out)
        ):
            x = library.on_device(copier(library, self._in))(x)
        return x, out

    def __str__(self) -> str:
        return self._native.description

    @property
    def in_box(self) -> Box:
        """This rank's slices of the whole input."""
        return self._in_box

    @property
    def out_box(self) -> Box:
        """This rank's slices of the whole output."""
        return self._out_box

    @property
    def in_shape(self) -> tuple[int, ...]:
        """The shape of this rank's input."""
        return self._in.shape

    @property
    def out_shape(self) -> tuple[int, ...]:
        """The shape of this rank's output."""
        return self._out.shape

    @property
    def counts(self) -> Counts:
        return Counts(*self._native.counts)


def _is_like(view: View, packed: View) -> bool:
    strides = zip(view.shape, view.strides, packed.strides, strict=False)
    is_packed = 0 in view.shape or all(n == 1 or stride == wanted for n, stride, wanted in strides)
    return is_packed and view._replace(strides=packed.strides) == packed


def _require_like(x: Array, packed: View, name: str) -> None:
    if not _is_like(view_of(x), packed):
        raise ValueError(f"{name} must be a packed, aligned {packed.dtype} of shape {packed.shape} on {packed.device}")
