"""PyTorch operators that are linear in each of their tensors, which gives all of them one forward derivative.

torch.library.register_autograd has no forward mode, and torch.compile cannot trace an autograd.Function that has one.
So the function is applied behind the dispatcher, at the Autograd key, where PyTorch's own derivatives are: tracers see
one opaque operator, and torch.func calls the function once for each of its levels.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad, profiler
from torch.overrides import has_torch_function

from .._cache import plan_cache
from .._call import Operation, call

_LIBRARY = torch.library.Library("brimstone", "DEF")

# Where only these keys are set, the dispatcher has nothing to do but autograd.
_PLAIN_KEYS = "CPU CUDA AutogradCPU AutogradCUDA AutocastCPU AutocastCUDA ADInplaceOrView BackendSelect"
_OTHER_KEYS = ~functools.reduce(
    int.__or__, (torch.DispatchKeySet(getattr(torch.DispatchKey, key)).raw_repr() for key in _PLAIN_KEYS.split())
)


# The shape and dtype of an operand, which is all that its own gradient needs of it.
Like: TypeAlias = tuple[torch.Size, torch.dtype]

# Takes an operand's index, its Like, the result's gradient, and the operator's arguments, in which that operand may be
# None. What it returns may be complex for a real operand, and autograd sums it to the operand's shape.
Gradient: TypeAlias = Callable[..., Tensor]


def run_plan(operation: Operation, arguments: Hashable, dtype: torch.dtype, x: Tensor, *others: Tensor) -> Tensor:
    """For a kernel. On the CPU it takes PyTorch's thread count."""
    workers = 1 if x.is_cuda else torch.get_num_threads()
    try:
        return call(plan_cache, operation, arguments, workers, dtype, None, x, others, checked=False)
    except MemoryError as error:
        raise (torch.OutOfMemoryError if x.is_cuda else RuntimeError)(str(error)) from None
    except ValueError as error:
        raise RuntimeError(str(error)) from None


def define(
    schema: str, kernel: Callable[..., Tensor], fake: Callable[..., Tensor], gradient: Gradient
) -> Callable[..., Tensor]:
    """Register an operator, and return a function that calls it.

    Its tensors come first, and all but the first may be None. They broadcast over leading dimensions, so the other
    arguments count dimensions from the end. `kernel` and `fake` both return a new contiguous tensor.
    """
    name = _LIBRARY.define(f"{schema} -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
    operator = getattr(torch.ops.brimstone, name).default
    count = schema.count("Tensor")

    def dispatch(*arguments: Any) -> Tensor:
        operands = arguments[:count]
        if torch.compiler.is_compiling() or not _are_plain(operands):
            return operator(*arguments)
        # The way through the dispatcher and back takes longer than a small transform.
        if forward_ad._current_level >= 0 or (torch.is_grad_enabled() and torch._C._any_requires_grad(*operands)):
            return apply(kernel, arguments[count:], *operands)
        return kernel(*arguments)

    def below_autograd(keys: torch.DispatchKeySet, modes: tuple[bool, bool], *arguments: Any) -> Tensor:
        # A function switches differentiation off, which the outer levels of torch.func still need.
        backward, forward = torch.set_grad_enabled, forward_ad._set_fwd_grad_enabled
        with backward(modes[0]), forward(modes[1]), torch._C._AutoDispatchBelowAutograd():
            return operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

    def at_autograd(keys: torch.DispatchKeySet, *arguments: Any) -> Tensor:
        run = functools.partial(below_autograd, keys, (torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()))
        with enable_single_level_autograd_function():
            return apply(run, arguments[count:], *arguments[:count])

    apply = _differentiable(name, dispatch, gradient)
    for device in ("CPU", "CUDA"):
        _LIBRARY.impl(name, kernel, device)
    _LIBRARY.impl(name, at_autograd, "Autograd", with_keyset=True)
    _LIBRARY.impl(name, _refuse_jit, "Tracer")
    torch.library.register_fake(operator, fake, lib=_LIBRARY)
    torch.library.register_vmap(operator, functools.partial(_batched, operator, count), lib=_LIBRARY)
    return dispatch


def _refuse_jit(*arguments: Any) -> None:
    raise RuntimeError("torch.jit.trace cannot record an operator with symbolic lengths: use torch.export")


def _are_plain(operands: Sequence[Tensor | None]) -> bool:
    if has_torch_function(operands) or profiler._is_profiler_enabled:
        return False
    keys = torch._C._dispatch_tls_local_include_set().raw_repr()
    for operand in operands:
        if operand is not None:
            keys |= torch._C._dispatch_keys(operand).raw_repr()
    return not keys & _OTHER_KEYS


def _differentiable(name: str, operator: Callable[..., Tensor], gradient: Gradient) -> Callable[..., Tensor]:
    """Return an autograd function of what computes the result, the arguments that are no tensors, and the operands."""

    def forward(ctx: Any, run: Callable[..., Tensor], options: tuple[Any, ...], *operands: Tensor | None) -> Tensor:
        ctx.options, ctx.likes = options, [x if x is None else (x.shape, x.dtype) for x in operands]
        if len(operands) > 1:  # each one's derivative needs only the others
            needed = ctx.needs_input_grad[2:]
            ctx.save_for_backward(*[x if sum(needed) > own else None for x, own in zip(operands, needed, strict=True)])
            ctx.save_for_forward(*operands)
            ctx.set_materialize_grads(False)
        return run(*operands, *options)

    def backward(ctx: Any, grad: Tensor | None) -> tuple[Tensor | None, ...]:
        operands, needed = ctx.saved_tensors or [None], ctx.needs_input_grad[2:]
        grads: list[Tensor | None] = [None] * len(operands)
        # Later operands are filters and windows, whose gradients are small but have large temporaries.
        for index in reversed(range(len(operands))):
            if needed[index] and grad is not None:
                _, dtype = like = ctx.likes[index]
                result = gradient(index, like, grad, *operands, *ctx.options)
                grads[index] = torch.real(result) if result.is_complex() and not dtype.is_complex else result
        return None, None, *grads

    def jvp(ctx: Any, _run: None, _options: None, *tangents: Tensor | None) -> Tensor:
        with forward_ad._set_fwd_grad_enabled(True):  # for the outer levels of torch.func
            primals = [x if x is None else torch._unpack_dual(x, 0).primal for x in ctx.saved_tensors]
            terms = [
                operator(*primals[:index], tangent, *primals[index + 1 :], *ctx.options)
                for index, tangent in enumerate(tangents)
                if tangent is not None
            ]
            return functools.reduce(torch.add, terms)

    # torch.autograd.Function would hand itself to torch.func, which is what calls it. Its base lacks only the key.
    key = torch.autograd.Function._compiled_autograd_key
    methods: dict[str, Any] = {"forward": forward, "backward": backward, "jvp": jvp, "_compiled_autograd_key": key}
    function: Any = type(
        "Brimstone" + name.title().replace("_", ""),
        (torch.autograd.function._SingleLevelFunction,),
        {method: staticmethod(body) for method, body in methods.items()},
    )
    apply: Callable[..., Tensor] = function.apply
    return apply


def _batched(
    operator: Callable[..., Tensor], count: int, info: Any, dims: Sequence[int | None], *arguments: Any
) -> tuple[Tensor, int]:
    """The rule for torch.vmap, whose dimension becomes the first of every operand."""
    operands = [
        x if x is None else x.expand(info.batch_size, *x.shape) if dim is None else x.movedim(dim, 0)
        for x, dim in zip(arguments[:count], dims, strict=False)
    ]
    rank = max(x.ndim for x in operands if x is not None)
    aligned = [x if x is None else x[(slice(None), *[None] * (rank - x.ndim))] for x in operands]
    return operator(*aligned, *arguments[count:]), 0
