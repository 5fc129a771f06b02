"""PyTorch's ways of following a tensor give the right result or an error, and never a silently wrong one."""

import numpy as np
import pytest
import scipy.fft
from torch_helpers import quiet, torch

import brimstone
from brimstone import fft

pytestmark = quiet


@pytest.fixture(params=["function", "out", "plan", "scale"])
def entry_point(request):
    plan = brimstone.Plan("rfft", torch.ones(8))
    bins = torch.ones(5, dtype=torch.complex64)
    return {
        "function": lambda x: fft.rfft(x).real,
        "out": lambda x: fft.irfft(bins, out=x * 1),
        "plan": lambda x: plan(x).real,
        "scale": lambda x: brimstone.scale(x * 1, 3),
    }[request.param]


def with_a_tangent(function, x):
    with torch.autograd.forward_ad.dual_level():
        function(torch.autograd.forward_ad.make_dual(x, x))


def make_fx(function, **options):
    from torch.fx.experimental import proxy_tensor

    return proxy_tensor.make_fx(function, **options)


FOLLOWERS = {
    "gradients": lambda function, x: function(x.requires_grad_()),
    "tangent": with_a_tangent,
    **({"jit": torch.jit.trace} if hasattr(torch.jit, "trace") else {}),  # later versions have dropped it
    "fx": lambda function, x: torch.fx.symbolic_trace(function),
    "make_fx": lambda function, x: make_fx(function)(x),
    "make_fx of a constant": lambda function, x: make_fx(lambda: function(x))(),
    "make_fx before dispatch": lambda function, x: make_fx(function, pre_dispatch=True)(x),
    "make_fx with fake tensors": lambda function, x: make_fx(function, tracing_mode="symbolic")(x),
    "vmap": lambda function, x: torch.func.vmap(function)(x[None]),
    "jvp": lambda function, x: torch.func.jvp(function, (x,), (x,)),
    "grad": lambda function, x: torch.func.grad(lambda y: function(y).sum())(x),
    "functionalize": lambda function, x: torch.func.functionalize(function)(x),
}


@pytest.mark.parametrize("follower", FOLLOWERS)
def test_a_followed_tensor_is_refused_with_advice(entry_point, follower):
    entry_point(torch.ones(8))  # a cached plan must not let it through
    with pytest.raises(RuntimeError, match=r"use brimstone\.torch"):
        FOLLOWERS[follower](entry_point, torch.ones(8))


def test_modes_that_record_no_graph_are_let_be(entry_point):
    from torch.utils.flop_counter import FlopCounterMode

    expected = entry_point(torch.ones(8))
    for mode in (torch.no_grad(), torch.inference_mode(), torch.device("cpu"), FlopCounterMode(display=False)):
        with mode:
            assert torch.equal(entry_point(torch.ones(8)), expected)
    with torch.no_grad():
        assert torch.equal(entry_point(torch.ones(8, requires_grad=True)), expected)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_call_is_a_graph_break_under_compile(entry_point, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: entry_point(x + 1) * 2, backend="aot_eager", dynamic=dynamic)
    for x in torch.arange(24.0).reshape(3, 8):
        assert torch.equal(compiled(x), entry_point(x + 1) * 2)


@pytest.mark.parametrize("library", [torch, np])
def test_compiled_code_may_plan_for_ever_new_shapes(library):
    def spectra(x):
        with scipy.fft.set_backend(brimstone.scipy_backend):
            return fft.fft2(x + 1) + brimstone.Plan("fft2", x)(x) + scipy.fft.fft2(x)

    torch.compiler.reset()
    compiled = torch.compile(spectra, backend="aot_eager")
    for n in range(2, 14):
        assert complex(compiled(library.ones((n, 4)))[0, 0]) == pytest.approx(16 * n)


def test_the_backend_hands_a_followed_tensor_back():
    x = torch.ones(8, requires_grad=True)
    assert brimstone.scipy_backend.__ua_function__(scipy.fft.fft, (x,), {}) is NotImplemented
