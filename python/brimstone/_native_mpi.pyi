# brimstone_mpi.h, which documents each argument. A box has a start, a count and a stride for each axis.
from collections.abc import Sequence
from typing import TypeAlias

from ._descriptor import Descriptor

_Box: TypeAlias = Sequence[Sequence[int]]

def is_running() -> bool:
    """Whether the MPI that this module links has been initialised, and not finalised."""

def suggest(descriptor: Descriptor, split: int, rank: int, ranks: int, of_spectrum: bool, /) -> _Box: ...

class Plan:
    def __init__(
        self, comm: int, device: str, threads: int, descriptor: Descriptor, x: _Box, out: _Box, skipped_axes: int, /
    ) -> None:
        """`comm` is a communicator's Fortran handle."""
    def execute(self, x: int, out: int, stream: int, /) -> None: ...
    @property
    def counts(self) -> list[int]: ...
    @property
    def description(self) -> str: ...
