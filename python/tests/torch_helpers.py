import os

import pytest

# CI sets this, so that a PyTorch that fails to install cannot turn its tests into skips.
if os.environ.get("BRIMSTONE_NEED_TORCH"):
    import torch
else:
    torch = pytest.importorskip("torch")

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
quiet = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning", "ignore:ComplexHalf")


def random(shape, dtype, device="cpu", seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(shape, dtype=dtype, generator=generator).to(device)


def widened(x):
    return x.detach().to(torch.complex128 if x.is_complex() else torch.float64).cpu()


def assert_near(ours, exact, limit=1e-14):
    assert (ours.shape, ours.is_complex()) == (exact.shape, exact.is_complex())
    ours, exact = widened(ours), widened(exact)
    assert torch.linalg.vector_norm(ours - exact) <= limit * max(torch.linalg.vector_norm(exact), 1)


def value_and_gradients(function, *operands):
    operands = [x.detach().requires_grad_() for x in operands]
    value = function(*operands)
    cotangent = random(value.shape, widened(value).dtype, seed=7).to(value.device, value.dtype)
    return value, *torch.autograd.grad(value, operands, cotangent)


def assert_same_gradients(ours, reference, *operands, limit=1e-14):
    """The reference runs on the CPU in double precision."""
    results = value_and_gradients(ours, *operands)
    for result, exact in zip(results, value_and_gradients(reference, *map(widened, operands)), strict=True):
        assert_near(result, exact, limit)
    assert [(x.dtype, x.device) for x in results[1:]] == [(x.dtype, x.device) for x in operands]


def assert_differentiable_twice(function, *operands):
    """In both modes and their mixture, and under vmap, against finite differences."""
    operands = [x.detach().requires_grad_() for x in operands]
    options = {"fast_mode": True, "check_batched_grad": True, "nondet_tol": 1e-14}
    torch.autograd.gradcheck(function, operands, check_forward_ad=True, check_batched_forward_grad=True, **options)
    torch.autograd.gradgradcheck(function, operands, check_fwd_over_rev=True, **options)


def sweep(quick, full):
    """`make test-full` takes the second."""
    return full if os.environ.get("BRIMSTONE_FULL_TESTS") else quick
