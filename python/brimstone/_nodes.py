"""What a call does once it is planned: a small tree, with native plans as its leaves and array operations above."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _native
from ._arrays import Array, Library, copier, retry_for_memory
from ._descriptor import Descriptor
from ._view import View


class Node(NamedTuple):
    run: Callable[..., None]  # takes the output, then the operands
    leaves: tuple[_native.Plan, ...] = ()
    may_alias: bool = False  # the output may share memory with the operands
    small_call: Callable[..., _native.SmallCall] | None = None  # if native code can do all of run(): Plan.small_call

    @property
    def description(self) -> str:
        return "".join(leaf.description for leaf in self.leaves) or "nothing to transform"


class Context(NamedTuple):
    """Where a call runs."""

    library: Library[Any]
    device: _native.Device


def _fill_with_zeros(out: Array, *operands: Array) -> None:
    out[...] = 0


def _assign(out: Array, x: Array) -> None:
    out[...] = x


ZEROS = Node(_fill_with_zeros, may_alias=True)
COPY = Node(_assign)  # it converts, too


def on_a_copy(context: Context, x: View, copy: View, node: Node) -> Node:
    """Run `node` on a converted copy of the operand, or of the corner of it that has the copy's shape."""
    convert, run, corner = copier(context.library, copy), node.run, tuple(map(slice, copy.shape))

    def run_on_whole(out: Array, operand: Array) -> None:
        run(out, convert(operand))

    def run_on_corner(out: Array, operand: Array) -> None:
        run(out, convert(operand[corner]))

    return Node(run_on_whole if copy.shape == x.shape else run_on_corner, node.leaves, may_alias=True)


def sequence(context: Context, first: Node, middle: View, second: Node) -> Node:
    """Run `first` into a temporary array, and `second` from there."""
    allocate = context.library.allocator(middle.shape, middle.dtype, middle.device)
    run_first, run_second = first.run, second.run

    def run(out: Array, x: Array) -> None:
        temporary = allocate()
        run_first(temporary, x)
        run_second(out, temporary)

    return Node(run, first.leaves + second.leaves, may_alias=True)


def converter(
    context: Context, x: View, dtype: str, conjugate: bool = False, packed: bool = False
) -> tuple[View, Callable[[Array], Any]]:
    """Return an array of `dtype` that kernels can read, and what turns `x` into it, if possible with no copy."""
    copy = View.packed(x.shape, dtype, x.device)
    if x.dtype == dtype and not x.flaw and not conjugate and (not packed or x == copy):
        return x, lambda array: array
    convert = copier(context.library, copy)

    def convert_and_conjugate(array: Array) -> Any:
        result = convert(array)
        result.imag[...] *= -1
        return result

    return copy, convert_and_conjugate if conjugate else convert


def launcher(context: Context, plan: _native.Plan, method: Callable[..., None]) -> Callable[..., None]:
    """Give a method of the plan its stream and workspace. The result takes an array on the device, then addresses."""
    library, device = context.library, context.device.name
    if device == "cpu":  # its own pool of workspace is quicker than an array library
        return lambda _, *addresses: method(*addresses, 0, 0)
    address, workspace_bytes = library.address, plan.workspace_bytes
    allocate = library.allocator((workspace_bytes,), "uint8", device)

    def launch(x: Array, *addresses: int) -> None:
        # The library's allocator knows that this memory is in use on its current stream, so it may be let go at once.
        workspace = allocate() if workspace_bytes else None
        retry_for_memory(device, method, *addresses, library.stream(x), address(workspace) if workspace_bytes else 0)

    return launch


def leaf(context: Context, descriptor: Descriptor) -> Node:
    return running(context, _native.Plan(context.device, descriptor), descriptor.in_place)


def running(context: Context, plan: _native.Plan, in_place: bool = False) -> Node:
    """Run a native plan. It also takes offsets in bytes into the operand and the output."""
    address, execute = context.library.address, plan.execute

    # A tiny transform feels each call more, so this and the next go around the launcher.
    def run_on_cpu(out: Array, x: Array, x_offset: int = 0, out_offset: int = 0) -> None:
        execute(address(x) + x_offset, address(out) + out_offset, 0, 0)

    if context.device.name == "cpu":
        return Node(run_on_cpu, (plan,), in_place, plan.small_call)
    stream, launch = context.library.stream, launcher(context, plan, execute)

    def run_without_workspace(out: Array, x: Array, x_offset: int = 0, out_offset: int = 0) -> None:
        try:
            execute(address(x) + x_offset, address(out) + out_offset, stream(x), 0)
        except MemoryError:
            run_on_gpu(out, x, x_offset, out_offset)

    def run_on_gpu(out: Array, x: Array, x_offset: int = 0, out_offset: int = 0) -> None:
        launch(x, address(x) + x_offset, address(out) + out_offset)

    return Node(run_on_gpu if plan.workspace_bytes else run_without_workspace, (plan,), in_place, plan.small_call)


def loop(body: Node, offsets: Sequence[tuple[int, int]]) -> Node:
    """Run a leaf at each of `offsets`."""

    def run(out: Array, x: Array) -> None:
        for x_offset, out_offset in offsets:
            body.run(out, x, x_offset, out_offset)

    return Node(run, body.leaves)
