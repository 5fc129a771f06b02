"""The operators of brimstone.torch work under each of PyTorch's transforms, tracers and compilers."""

import io
import re
import runpy
from itertools import product
from pathlib import Path

import pytest
from torch_helpers import (
    assert_near,
    each_device,
    needs_gpu,
    quiet,
    random,
    sweep,
    torch,
    value_and_gradients,
)

import brimstone
import brimstone.torch as ours

pytestmark = quiet
ROOT = Path(__file__).parents[2]


def spectral(fft, x, h):
    return fft.irfft2(fft.rfft2(x.sin(), norm="ortho") * fft.fft(h, x.shape[-1] // 2 + 1), x.shape[-2:]).cos()


def causal(x, h):
    n = x.shape[-1] + h.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(x, n) * torch.fft.rfft(h, n), n)[..., : x.shape[-1]]


def short_time(module, x, h):
    window = 1 + h[0].square()
    return module.istft(module.stft(x, 5, 2, window=window, return_complex=True).sin(), 5, 2, window=window)


def cosines(x):
    k = torch.arange(x.shape[-1], dtype=x.dtype, device=x.device)
    return x @ (2 * torch.cos(torch.pi * (k[:, None] + 0.5) * k / x.shape[-1]))


# Ours and PyTorch's, of a signal of shape (3, n) and taps of shape (1, 5). None is linear, so none has a Hessian of 0.
MODELS = {
    "fft": (lambda x, h: spectral(ours, x, h), lambda x, h: spectral(torch.fft, x, h)),
    "dct": (lambda x, h: ours.dct(x.sin() * h.sum()).sin(), lambda x, h: cosines(x.sin() * h.sum()).sin()),
    "convolution": (
        lambda x, h: ours.fftconvolve(x.sin(), h, "causal", -1).sin(),
        lambda x, h: causal(x.sin(), h).sin(),
    ),
    "stft": (lambda x, h: short_time(ours, x, h), lambda x, h: short_time(torch, x, h)),
}
each_model = pytest.mark.parametrize(("model", "reference"), MODELS.values(), ids=MODELS)


def everything(x, h):
    return torch.cat([model(x, h) for model, _ in MODELS.values()], -1)


def operands(n=12, device="cpu", rows=3):
    return 0.3 * random((rows, n), torch.float64, device), 0.3 * random((1, 5), torch.float64, device, 1)


def assert_all_near(results, expected):
    for result, exact in zip(*map(torch.utils._pytree.tree_leaves, (results, expected)), strict=True):
        assert_near(result, exact, 1e-12)


def assert_trains_like(function, reference, *operands):
    assert_all_near(value_and_gradients(function, *operands), value_and_gradients(reference, *operands))


def total(function):
    return lambda x, h: function(x, h).sum()


func, BOTH = torch.func, (0, 1)
TRANSFORMS = {
    "vmap": lambda f, x, h: func.vmap(f, (1, 0))(torch.stack([x, 2 * x], 1), torch.stack([h, -h])),
    "vmap of the signal": lambda f, x, h: func.vmap(f, (2, None))(torch.stack([x, 2 * x], 2), h),
    "vmap of the taps": lambda f, x, h: func.vmap(f, (None, 0))(x, torch.stack([h, -h])),
    "gradient of each sample": lambda f, x, h: func.vmap(func.grad(total(f), 1), (0, None))(x[:, None], h),
    "jvp": lambda f, x, h: func.jvp(f, (x, h), (x.cos(), h.cos())),
    "jacrev": lambda f, x, h: func.jacrev(f, BOTH)(x, h),
    "hessian": lambda f, x, h: func.hessian(total(f), BOTH)(x, h),
    "jacfwd twice": lambda f, x, h: func.jacfwd(func.jacfwd(total(f), BOTH), BOTH)(x, h),
    "jacrev twice": lambda f, x, h: func.jacrev(func.jacrev(total(f), BOTH), BOTH)(x, h),
    "jacrev of jacfwd": lambda f, x, h: func.jacrev(func.jacfwd(total(f), BOTH), BOTH)(x, h),
    "functionalize": lambda f, x, h: func.functionalize(f)(x, h),
    "linearize": lambda f, x, h: func.linearize(f, x, h)[1](x.cos(), h.cos()),
}


@each_device
@each_model
@pytest.mark.filterwarnings("ignore:There is a performance drop", "ignore:Attempted to insert a get_attr")
@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_torch_func_gives_what_it_does_with_pytorchs_functions(transform, model, reference, device):
    if model is MODELS["stft"][0]:  # torch.istft reads its window's values, which vmap and tracing forbid
        reference = stft_by_torch_fft
    assert_all_near(transform(model, *operands(8, device)), transform(reference, *operands(8, device)))


def stft_by_torch_fft(x, h):
    def overlap_add(frames):
        return sum(torch.nn.functional.pad(frames[:, f], (2 * f, 6 - 2 * f)) for f in range(4))[:, 2:-2]

    window = 1 + h[0].square()
    frames = torch.nn.functional.pad(x, (2, 2), "reflect").unfold(-1, 5, 2) * window
    return overlap_add(torch.fft.irfft(torch.fft.rfft(frames).sin(), 5) * window) / overlap_add(
        window.square().expand(1, 4, 5)
    )


@each_device
@pytest.mark.parametrize(
    "make_call",
    [
        lambda x, h: ("transform", x, "rfft", [-2, -1], [4, 15], [2, 6], "ortho", False, False, torch.cdouble),
        lambda x, h: ("transform", x.mT, "dct2", [-1, -2], [3, 12], None, "backward", False, True, x.dtype),
        lambda x, h: ("convolve", x, h, [-1], [2], [3, 12], False, False, x.dtype),
        lambda x, h: ("convolve", x, x + 1, [-1], [0], [1, 5], True, True, x.dtype),
        lambda x, h: ("transform_frames", x[:, None], h[0], "rfft", 5, 2, None, "ortho", False, torch.cdouble),
        lambda x, h: ("transform_frames", x + 0j, h[0, :1], "irfft", 22, 3, 30, "backward", False, x.dtype),
        lambda x, h: ("check_envelope", x),
    ],
)
def test_each_operator_passes_opcheck(make_call, device):
    name, *arguments = make_call(*operands(device=device))
    arguments = [x.detach().requires_grad_() if torch.is_tensor(x) else x for x in arguments]
    assert set(torch.library.opcheck(getattr(torch.ops.brimstone, name), arguments).values()) == {"SUCCESS"}


@each_device
@pytest.mark.parametrize(
    ("name", "backend"), [*product(MODELS, ["aot_eager"]), *product(sweep(["convolution"], MODELS), ["inductor"])]
)
def test_one_whole_graph_trains_on_every_shape(name, backend, device):
    model, reference = MODELS[name]
    torch.compiler.reset()
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    assert_trains_like(compiled, reference, *operands(24, device))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_trains_like(compiled, reference, *operands(38, device, rows=4))


@pytest.mark.parametrize("transform", ["vmap", "jvp", "gradient of each sample"])
def test_torch_func_compiles_to_a_whole_graph(transform):
    torch.compiler.reset()
    model, reference = MODELS["convolution"]
    compiled = torch.compile(TRANSFORMS[transform], backend="aot_eager", fullgraph=True)
    assert_all_near(compiled(model, *operands()), TRANSFORMS[transform](reference, *operands()))


@pytest.mark.parametrize("options", [{}, {"pre_dispatch": True}, {"tracing_mode": "symbolic"}], ids=str)
def test_make_fx_records_the_operators(options):
    from torch.fx.experimental.proxy_tensor import make_fx

    graph = make_fx(everything, **options)(*operands(24))
    assert "brimstone.transform" in graph.code
    x, h = operands(38 if "tracing_mode" in options else 24)
    assert_trains_like(graph, everything, x + 1, h)


def test_torch_fx_records_the_functions():
    def model(x, h):
        return ours.istft(ours.stft(ours.irfft2(ours.fft(ours.fftconvolve(x, h))), 8), 8)

    assert_trains_like(torch.fx.symbolic_trace(model), model, *operands())


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_is_saved_loaded_and_run_on_other_shapes(strict):
    class Model(torch.nn.Module):
        def forward(self, x, h):
            return everything(x, h)

    shapes = {0: torch.export.Dim("rows"), 1: torch.export.Dim.DYNAMIC}, None
    file = io.BytesIO()
    torch.export.save(torch.export.export(Model(), operands(24), dynamic_shapes=shapes, strict=strict), file)
    file.seek(0)
    assert_trains_like(torch.export.load(file).module(), everything, *operands(38, rows=4))


@each_model
def test_checkpoints_inference_mode_and_the_profiler_change_no_result(model, reference):
    from torch.utils.checkpoint import checkpoint

    assert_trains_like(lambda x, h: checkpoint(model, x, h, use_reentrant=False), reference, *operands())
    with torch.inference_mode(), torch.device("cpu"):
        assert_all_near(model(*operands()), reference(*operands()))
    with torch.autograd.profiler.profile() as profile:
        assert_trains_like(model, reference, *operands())
    assert any(event.name.startswith("brimstone::") for event in profile.function_events)


def test_compiled_autograd_takes_an_eager_forward_pass():
    model, reference = MODELS["convolution"]
    x, h = (each.requires_grad_() for each in operands())
    loss = model(x, h).sum()
    with torch._dynamo.compiled_autograd._enable(torch.compile(backend="eager")):
        loss.backward()
    assert_all_near((x.grad, h.grad), torch.autograd.grad(reference(x, h).sum(), (x, h)))


def test_an_operator_refuses_shapes_that_it_would_read_beyond():
    with pytest.raises(RuntimeError, match="give no result"):
        torch.ops.brimstone.convolve(*operands(), [-1], [0], [4, 12], False, False, torch.float64)


def test_changing_a_saved_tensor_is_noticed():
    x, h = (each.requires_grad_() * 1 for each in operands())
    y = ours.fftconvolve(x, h)
    h += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_the_manuals_snippets_succeed():
    code = re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/pytorch.md").read_text(), re.DOTALL | re.MULTILINE)
    names = {}
    exec("\n".join(code), names)
    assert (names["low"].shape, names["y"].shape) == ((8, 4, 23, 12), (8, 4, 64, 64))


def test_the_example_learns_the_same_both_ways():
    example = runpy.run_path(ROOT / "python/examples/train_long_convolution.py")
    theirs, ours = (example["train"](example[name], 6)[0] for name in ("with_torch_fft", "with_brimstone"))
    assert ours == pytest.approx(theirs, rel=1e-5)
    assert ours[-1] < ours[0] / 3


@needs_gpu
@pytest.mark.parametrize("warm", [True, False])
def test_a_cuda_graph_of_a_training_step_outlives_the_plan_cache(warm):
    def step(x, h):
        y = everything(x, h)
        return y, *torch.autograd.grad(y.square().sum(), (x, h))

    x, h = (each.requires_grad_() for each in operands(3000 + warm, "cuda"))
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda.synchronize()
        if warm:
            step(x, h)
    with torch.cuda.graph(graph, stream=side):
        results = step(x, h)
    brimstone.plan_cache.clear()
    torch.cuda.empty_cache()
    x.detach().mul_(0.5)
    graph.replay()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        assert_all_near(results, step(x, h))


@needs_gpu
def test_the_compilers_own_cuda_graphs_replay_both_passes():
    torch.compiler.reset()
    compiled = torch.compile(everything, backend="cudagraphs", fullgraph=True)
    x, h = operands(500, "cuda")
    for step in range(4):  # it warms up, records, and then replays
        torch.compiler.cudagraph_mark_step_begin()
        assert_trains_like(compiled, everything, x + step, h)


@needs_gpu
def test_both_passes_run_on_the_current_stream():
    model, reference = MODELS["convolution"]
    x, h = operands(4096, "cuda")
    expected = value_and_gradients(reference, x, h)
    value_and_gradients(model, x, h)
    late = torch.zeros_like(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        late += x
        assert_all_near(value_and_gradients(model, late, h), expected)
