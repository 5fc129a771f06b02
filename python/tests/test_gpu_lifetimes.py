"""CUDA graphs, busy streams, full memory, fork and shutdown, inside PyTorch and CuPy programs."""

import importlib.util

import pytest
from helpers import run_program

import brimstone

pytestmark = pytest.mark.skipif(
    len(brimstone.devices()) == 1 or not all(map(importlib.util.find_spec, ("torch", "cupy"))),
    reason="needs a GPU, PyTorch and CuPy",
)


@pytest.mark.parametrize("allocator", ["native", "cudaMallocAsync"])
def test_a_graph_outlives_the_plans_that_it_captured(allocator, monkeypatch):
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", f"backend:{allocator}")
    run_program("""
        import torch
        x = torch.zeros((2, 100003), dtype=torch.complex64, device="cuda")
        def work(module, scale):
            return module.fft(x), module.fft2(x.real, (2, 1 << 18)), scale(x + 1, 2j)
        work(fft, brimstone.scale)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = *work(fft, brimstone.scale), brimstone.Plan("ifft", x.real, 5000)(x.real)
        plan_cache.clear()
        torch.cuda.synchronize()
        for n in (100019, 100043):  # which would take over any memory that the plans gave up
            fft.fft(x, n)
        x.normal_()
        graph.replay()
        for ours, theirs in zip(results, (*work(torch.fft, torch.mul), torch.fft.ifft(x.real, 5000))):
            assert (ours - theirs).norm() < 2e-6 * theirs.norm()
    """)


# Queues about three seconds of work on a stream of its own, and returns that stream.
KEEP_BUSY = """
        import cupy
        spin = cupy.RawKernel(
            'extern "C" __global__ void spin() { for (long long t = clock64(); clock64() - t < 6000000000;); }', "spin"
        )
        def keep_busy():
            with cupy.cuda.Stream(non_blocking=True) as stream:
                spin((1,), (1,), ())
            return stream
        x = cupy.ones((2, 100003), "c8")
"""


def test_dropping_a_plan_waits_for_no_kernel_and_no_callback():
    program = """
        plan = brimstone.Plan("ifft", x)
        fft.fft(x)
        called = []
        with keep_busy() as stream:
            results = fft.fft(x), plan(x)
            stream.launch_host_func(called.append, True)
        del plan
        plan_cache.clear()
        assert not stream.done
        stream.synchronize()
        assert called and [round(result[0, 0].real.item()) for result in results] == [100003, 1]
    """
    run_program(KEEP_BUSY + program)


@pytest.mark.parametrize("work", ["del blocks", "fft.fft(x, 3000)"])
def test_a_call_that_waits_for_the_gpu_lets_a_callback_run(work):
    """The driver waits for all queued work before it frees pinned memory or loads a kernel."""
    program = f"""
        blocks = brimstone.pipeline(np.ones(1 << 22, "c8"), 256, device="cuda")
        next(blocks)
        called = []
        stream = keep_busy()
        stream.launch_host_func(called.append, True)
        {work}
        stream.synchronize()
        assert called
    """
    run_program(KEEP_BUSY + program)


def test_the_first_scaling_waits_for_no_other_stream():
    program = """
        fft.fft(x)  # opens the device, which the driver does only once it is idle
        stream = keep_busy()
        brimstone.scale(x, 2)
        assert not stream.done
    """
    run_program(KEEP_BUSY + program)


@pytest.mark.parametrize("hoard", ["torch.empty(size, dtype=torch.uint8, device='cuda')", "cupy.empty(size, 'u1')"])
def test_a_plan_takes_memory_that_an_allocator_holds_unused(hoard):
    run_program(f"""
        import cupy, torch
        x = torch.ones(4000037, dtype=torch.complex128, device="cuda")
        fft.fft(x[:8])
        held = []
        for size in (1 << 30, 1 << 25, 1 << 21):
            try:
                while True:
                    held.append({hoard})
            except (MemoryError, torch.OutOfMemoryError):
                pass
        held.clear()
        assert round(fft.fft(x)[0].real.item()) == len(x)
    """)


def test_a_forked_child_says_why_it_has_no_gpu_and_uses_the_cpu():
    run_program("""
        import os, sys, warnings, cupy
        fft.fft(cupy.ones(1000))
        list(brimstone.pipeline(np.ones(8), 8))
        with warnings.catch_warnings(record=True) as caught:
            if os.fork() == 0:
                plan_cache.clear()
                assert next(brimstone.pipeline(np.ones(8), 8)).rows[0, 0] == 8
                os._exit(not any("only the CPU" in str(warning.message) for warning in caught))
        assert os.wait()[1] == 0
    """)


@pytest.mark.parametrize("work", ["fft.fft(x, next(sizes))", "list(brimstone.pipeline(np.ones(1 << 22), 256))"])
def test_the_interpreter_ends_under_a_daemon_thread_on_the_gpu(work):
    run_program(f"""
        import itertools, threading, cupy
        x, sizes, started = cupy.ones(1000, "c8"), itertools.count(1000), threading.Event()
        def loop():
            while True:
                {work}
                started.set()
        threading.Thread(target=loop, daemon=True).start()
        assert started.wait(60)
    """)


def test_a_graph_keeps_the_windows_of_an_stft_and_its_inverse():
    run_program("""
        import torch
        from brimstone import signal
        x, window = torch.zeros((2, 4_000_000), device="cuda"), torch.hann_window(400)
        def work():
            return signal.istft(signal.stft(x, 400, 160, window=window), 400, 160, window=window)
        work()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = work()
        plan_cache.clear()
        torch.cuda.synchronize()
        signal.istft(signal.stft(x, 400, 160), 400, 160)  # which would take over any memory that the plans gave up
        x.normal_()
        graph.replay()
        assert (result - x).norm() < 1e-6 * x.norm()
        assert torch.equal(result, work())
    """)
