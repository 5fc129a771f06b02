"""PyTorch as an array library.

Our kernels read and write a tensor's memory behind PyTorch's back. Whatever follows a tensor through its operations
would miss them, and go on with a wrong derivative or a wrong graph, so such tensors are refused.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from numpy.typing import NDArray
from torch.autograd.forward_ad import unpack_dual

from ._arrays import Library, Result, UnsupportedArrayError, ViewKey
from ._view import View

_GUARDS = getattr(getattr(torch._C, "_dynamo", None), "guards", None)  # older versions lack it


class TracedTensorError(UnsupportedArrayError, RuntimeError):
    pass


class TensorTypeError(UnsupportedArrayError, TypeError):
    pass


def _is_recording_a_graph() -> bool:
    modes = torch._C._TorchDispatchModeKey
    return any(map(torch._C._get_dispatch_mode, (modes.PROXY, modes.FAKE, modes.FUNCTIONAL))) or bool(
        torch._ops._len_torch_dispatch_stack_pre_dispatch()
    )


def _follower_of(x: torch.Tensor) -> str:
    """Say what is following the operations on `x`; "" for nothing."""
    if not isinstance(x, torch.Tensor):
        return "is being traced by torch.fx"
    if torch._C._are_functorch_transforms_active():
        return "is inside a torch.func transform"
    if torch._C._is_tracing():
        return "is being traced by torch.jit"
    if (torch._C._len_torch_dispatch_stack() or torch._C._is_torch_function_mode_enabled()) and _is_recording_a_graph():
        return "is being traced by make_fx, torch.export or a fake tensor mode"
    if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return f"is a {type(x).__name__}, which intercepts its operations"
    if x.requires_grad and torch.is_grad_enabled():
        return "requires gradients"
    if torch.autograd.forward_ad._current_level >= 0 and unpack_dual(x).tangent is not None:
        return "carries a forward-mode tangent"
    return ""


class _PyTorch:
    module: ModuleType = torch
    address = staticmethod(torch.Tensor.data_ptr)

    def readable(self, x: torch.Tensor) -> torch.Tensor:
        if follower := _follower_of(x):
            raise TracedTensorError(
                f"the tensor {follower}, and this function takes no part in differentiation or tracing: use "
                "brimstone.torch (or Tensor.mul_ to scale), or pass a plain tensor from detach() outside any trace"
            )
        if not (x.is_cuda or x.is_cpu) or x.layout is not torch.strided:
            raise TensorTypeError(f"the tensor is {x.layout} on {x.device}, but must be strided, on cpu or cuda")
        return x

    def writable(self, x: torch.Tensor, name: str) -> torch.Tensor:
        # Autograd must learn that a tensor which it saved has changed.
        torch.autograd.graph.increment_version(self.readable(x))
        return x

    def from_numpy(self, x: NDArray[Any], device: str) -> torch.Tensor:
        return torch.from_numpy(x).to(device)

    def to_numpy(self, x: torch.Tensor) -> NDArray[Any]:
        host: NDArray[Any] = (x.float() if x.dtype is torch.bfloat16 else x).numpy(force=True)
        return host

    def key(self, x: torch.Tensor) -> ViewKey:
        return x.shape, x.stride(), x.dtype, x.get_device(), x.is_conj() or x.is_neg()

    def view(self, key: ViewKey) -> View:
        shape, strides, dtype, ordinal, lazy = key
        device = "cpu" if ordinal < 0 else f"cuda:{ordinal}"
        flaw = "is a lazily conjugated or negated view" if lazy else ""
        return View(tuple(shape), strides, str(dtype).removeprefix("torch."), device, flaw)

    def stream(self, x: torch.Tensor) -> int:
        ordinal = x.get_device()
        stream: int = 0 if ordinal < 0 else torch._C._cuda_getCurrentRawStream(ordinal)
        return stream

    def allocator(self, shape: tuple[int, ...], dtype: str, device: str) -> Callable[[], torch.Tensor]:
        strides = View.packed([max(length, 1) for length in shape], dtype, device).strides  # as PyTorch's own are
        kind, place = getattr(torch, dtype), torch.device(device)

        def allocate() -> torch.Tensor:
            return torch.empty_strided(shape, strides, dtype=kind, device=place)

        # Compiled graphs allocate by this, on the current GPU. It saves a tenth of a tiny call's time.
        direct = getattr(_GUARDS, "_empty_strided_cuda", None)
        if place.type == "cpu" or direct is None:
            return allocate
        current, ordinal, lengths = torch._C._cuda_getDevice, place.index, tuple(shape)
        return lambda: direct(lengths, strides, kind) if current() == ordinal else allocate()

    def on_device(self, function: Callable[..., Result]) -> Callable[..., Result]:
        return function  # each operation runs where its tensors are

    def empty_cache(self, device: str) -> None:
        torch.cuda.empty_cache()


LIBRARY: Library[torch.Tensor] = _PyTorch()
