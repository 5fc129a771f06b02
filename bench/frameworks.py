#!/usr/bin/env python3
"""Run unchanged PyTorch, CuPy and JAX programs on cuFFT and under `brimstone run`.

`compare` holds a sweep of their FFT functions and gradients to equal results. `time` gives the speed of the transforms
of cuda.txt, and of tiny calls, as cuFFT's time over ours.
"""

import argparse
import importlib
import itertools
import math
import os
import pickle
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

TOLERANCES = {"float16": 1e-2, "float32": 5e-6, "float64": 1e-13}  # cuFFT's own error is the larger part
TINY = ["c2c 16", "c2c 256", "c2c 1024 b4", "r2c 1024", "c2r 1024", "c2c 32x32", "r2c 64x64", "c2c 16x16x16"]
LARGE_POINTS = 1 << 22
ROUNDS = 5
TURNS = 7  # of each side, for calls so short that the host sets their time; the best counts
SAMPLE_SECONDS = 0.008


class Case(NamedTuple):
    function: str
    shape: tuple[int, ...]
    real_type: str
    arguments: dict[str, Any]
    how: str = "plain"  # or the name of another method of the framework's class

    @property
    def takes_real(self) -> bool:
        return self.function.startswith(("rfft", "ihfft", "stft", "dct"))


# ---- The programs. None of them knows which library it runs on ----


class Framework:
    fft: Any

    def array(self, x: Any) -> Any:
        raise NotImplementedError

    def numpy(self, x: Any) -> Any:
        return np.asarray(x)

    def wait(self, result: Any) -> None:
        raise NotImplementedError

    def function(self, case: Case) -> Callable[[Any], Any]:
        transform = getattr(self.fft, case.function)
        return lambda x: transform(x, **case.arguments)

    def plain(self, case: Case, x: Any) -> Any:
        return self.function(case)(x)

    def strided(self, case: Case, x: Any) -> Any:
        return self.function(case)(x[1::2, ..., 1::3])

    def transposed(self, case: Case, x: Any) -> Any:
        return self.function(case)(x.swapaxes(0, -1))

    def timed(self, case: Case) -> Callable[[Any], Any]:
        return self.function(case)

    def noise(self, case: Case) -> Any:
        """Repeats of a short array, since a large one takes long to make on the host."""
        count, period = math.prod(case.shape), 65537
        return self.repeated(self.array(make_input(case._replace(shape=(period,)))), -(-count // period))[
            :count
        ].reshape(case.shape)

    def repeated(self, x: Any, times: int) -> Any:
        raise NotImplementedError


class Torch(Framework):
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.fft = self.torch.fft

    def array(self, x: Any) -> Any:
        return self.torch.from_numpy(x).cuda()

    def numpy(self, x: Any) -> Any:
        return x.detach().to(self.torch.complex128).resolve_conj().cpu().numpy()

    def wait(self, result: Any) -> None:
        self.torch.cuda.synchronize()

    def repeated(self, x: Any, times: int) -> Any:
        return x.repeat(times)

    def function(self, case: Case) -> Callable[[Any], Any]:
        transform = getattr(self.fft, case.function)
        arguments = {"dim" if name.startswith("ax") else name: value for name, value in case.arguments.items()}
        return lambda x: transform(x, **arguments)

    def gradient(self, case: Case, x: Any) -> Any:
        return self.torch.autograd.grad((self.plain(case, x.requires_grad_()).abs() ** 3).sum(), x)[0]

    def half(self, case: Case, x: Any) -> Any:
        return self.plain(case, x.to(self.torch.complex32 if x.is_complex() else self.torch.float16))

    def captured(self, case: Case, x: Any) -> Any:
        graph = self.torch.cuda.CUDAGraph()
        self.plain(case._replace(function="fft"), x)  # so only the direction is new under capture
        with self.torch.cuda.graph(graph):
            result = self.plain(case, x)
        x.mul_(2)
        graph.replay()
        return result

    def short_time(self, case: Case, x: Any) -> Any:
        window = self.torch.hann_window(400, device="cuda", dtype=x.dtype)
        spectra = self.torch.stft(x, 400, 160, window=window, return_complex=True)
        return self.torch.istft(spectra * spectra.abs(), 400, 160, window=window)


class Cupy(Framework):
    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")
        self.scipy_fft = importlib.import_module("cupyx.scipy.fft")
        self.fft = self.cupy.fft

    def array(self, x: Any) -> Any:
        return self.cupy.asarray(x)

    def numpy(self, x: Any) -> Any:
        return x.get()

    def wait(self, result: Any) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def repeated(self, x: Any, times: int) -> Any:
        return self.cupy.tile(x, times)

    def scipy(self, case: Case, x: Any) -> Any:
        return getattr(self.scipy_fft, case.function)(x, overwrite_x=True, **case.arguments)

    def fortran(self, case: Case, x: Any) -> Any:
        return self.plain(case, self.cupy.asfortranarray(x))


class Jax(Framework):
    def __init__(self) -> None:
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.fft = self.jax.numpy.fft

    def array(self, x: Any) -> Any:
        return self.jax.device_put(x, self.jax.devices("gpu")[0])

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def repeated(self, x: Any, times: int) -> Any:
        return self.jax.numpy.tile(x, times)

    def timed(self, case: Case) -> Any:
        return self.jax.jit(self.function(case))

    def gradient(self, case: Case, x: Any) -> Any:
        return self.jax.jit(self.jax.grad(lambda x: (abs(self.plain(case, x)) ** 3).sum()))(x)

    def mapped(self, case: Case, x: Any) -> Any:
        return self.jax.jit(self.jax.vmap(self.function(case), in_axes=1))(x)


FRAMEWORKS = {"torch": Torch, "cupy": Cupy, "jax": Jax}


def make_input(case: Case) -> Any:
    parts = np.random.default_rng(0).standard_normal((2, *case.shape)).astype(case.real_type.replace("16", "32"))
    if case.takes_real:
        return parts[0]
    x = parts[0] + 1j * parts[1]
    if case.function.startswith(("irfft", "hfft")):  # cuFFT defines no result unless the spectrum is a real array's
        x[..., [0, -1]] = 0
    return x


def serve(framework: Framework) -> None:
    """Answer each (job, case) on standard input."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while request := pickle.load(sys.stdin.buffer):
        job, case = request
        try:
            if job == "compute":
                answer = framework.numpy(getattr(framework, case.how)(case, framework.array(make_input(case))))
            else:
                answer = seconds_per_call(framework, case)
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        pickle.dump(answer, answers)
        answers.flush()


def seconds_per_call(framework: Framework, case: Case) -> float:
    function, x = framework.timed(case), framework.noise(case)

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = function(x)
        framework.wait(result)
        return (time.perf_counter() - start) / calls

    sample(2)
    calls = max(3, round(SAMPLE_SECONDS / sample(3)))
    return statistics.median(sample(calls) for _ in range(ROUNDS))


# ---- The cases ----


def sweep(name: str) -> Iterator[Case]:
    shapes: dict[str, list[tuple[int, ...]]] = {
        "": [(3, 1), (5, 64), (2, 1000), (3, 1009), (2, 70000)],
        "2": [(2, 32, 48), (127, 90)],
        "n": [(6, 10, 14), (3, 4, 5, 6)],
    }
    norms = itertools.cycle(["backward", "ortho", "forward"])
    types = itertools.cycle(["float32", "float64", "float32", "float32", "float64"])
    ways = {"torch": ["gradient"], "cupy": ["scipy", "fortran"], "jax": ["gradient", "mapped"]}[name]
    for suffix, stem in itertools.product(shapes, ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]):
        if suffix and "h" in stem and name != "torch":
            continue
        function, to_real = stem + suffix, stem in ("irfft", "hfft")
        for shape in shapes[suffix]:
            if shape[-1] > 1 or not to_real:
                yield Case(function, shape, next(types), {"norm": next(norms)})
        for how in ways:
            yield Case(function, (6, 20, 18), next(types), {}, how)
        if not to_real:
            yield Case(function, (6, 20, 18), next(types), {}, "strided")
            yield Case(function, (6, 20, 18), next(types), {}, "transposed")
            yield Case(function, (6, 20, 18), next(types), {"axes": (0, 1)} if suffix else {"axis": 0})
        yield Case(function, (6, 20, 18), next(types), {"s": (15, 41), "axes": (1, 2)} if suffix else {"n": 41})
        if name == "torch" and "h" not in stem:
            yield Case(function, (4, 16, 33 if to_real else 64), "float16", {"norm": "ortho"}, "half")
    if name == "torch":
        yield Case("stft", (2, 16000), "float32", {}, "short_time")
        yield from (Case("ifft", shape, "float32", {}, "captured") for shape in [(7, 360), (2, 1 << 19)])
    if name == "cupy":
        yield from (Case(function, (12, 50), "float32", {}, "scipy") for function in ["dct", "dctn"])


def parse_problem(problem: str) -> tuple[Case, int]:
    """Return the call for a line of cuda.txt, and its number of points."""
    kind, lengths, *words = problem.split()
    n = [int(length) for length in lengths.split("x")]
    batch = next((int(word[1:]) for word in words if word[0] == "b"), 1)
    shape = (batch, *n[:-1], n[-1] // 2 + 1 if kind == "c2r" else n[-1])
    function = {"c2c": "fft", "r2c": "rfft", "c2r": "irfft"}[kind] + ("n" if len(n) > 1 else "")
    arguments = {"axes": tuple(range(-len(n), 0))} if len(n) > 1 else {}
    return Case(function, shape, "float64" if "f64" in words else "float32", arguments), batch * math.prod(n)


# ---- Both sides ----


class Pair:
    """One program twice: on cuFFT, and on Brimstone."""

    def __init__(self, name: str, launcher: list[str]) -> None:
        program = [sys.executable, __file__, "serve", name]
        environment = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
        self.processes: list[Any] = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            for command in (program, [*launcher, *program])
        ]

    def send(self, side: int, request: Any) -> None:
        pickle.dump(request, self.processes[side].stdin)
        self.processes[side].stdin.flush()

    def receive(self, side: int) -> Any:
        return pickle.load(self.processes[side].stdout)

    def together(self, job: str, case: Case) -> tuple[Any, Any]:
        self.send(0, (job, case))
        self.send(1, (job, case))
        return self.receive(0), self.receive(1)

    def alone(self, side: int, job: str, case: Case) -> Any:
        self.send(side, (job, case))
        return self.receive(side)

    def close(self) -> bool:
        for side in 0, 1:
            self.send(side, None)
        return all(process.wait() == 0 for process in self.processes)


def agree(case: Case, theirs: Any, ours: Any) -> bool:
    if isinstance(theirs, str) or isinstance(ours, str):
        problem = "; ".join(
            f"{who}: {what}" for who, what in [("cuFFT", theirs), ("ours", ours)] if isinstance(what, str)
        )
    else:
        error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
        problem = "" if error <= TOLERANCES[case.real_type] else f"they differ by {error:.1e}"
    if problem:
        print(f"{case}: {problem}", flush=True)
    return not problem


def compare(names: list[str], launcher: list[str], pairs: int) -> bool:
    def compare_share(name: str, share: int) -> bool:
        pair, cases = Pair(name, launcher), list(sweep(name))[share::pairs]
        agreed = sum(agree(case, *pair.together("compute", case)) for case in cases)
        print(f"{name}: {agreed} of {len(cases)} agree", flush=True)
        return pair.close() and agreed == len(cases)

    shares = list(itertools.product(names, range(pairs)))
    with ThreadPoolExecutor(len(shares)) as pool:
        return all(list(pool.map(lambda share: compare_share(*share), shares)))


def time_all(names: list[str], launcher: list[str]) -> bool:
    lines = Path(__file__).with_name("cuda.txt").read_text().splitlines()
    large = [line for line in lines if line[:3] in ("c2c", "r2c", "c2r") and parse_problem(line)[1] >= LARGE_POINTS]
    pairs = {name: Pair(name, launcher) for name in names}

    def warm_up(number: int) -> None:
        """Each starts elsewhere, since they share the driver's cache of compiled kernels."""
        problems = large + TINY
        first = number * len(problems) // len(names)
        for problem in problems[first:] + problems[:first]:
            pairs[names[number]].together("time", parse_problem(problem)[0])

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(warm_up, range(len(names))))
    print("framework\tproblem\tcuFFT us\tours us\tspeed")
    for (name, pair), (group, problems) in itertools.product(pairs.items(), [("tiny", TINY), ("large", large)]):
        speeds = []
        for problem in problems:
            case, points = parse_problem(problem)
            turns = range(TURNS if points < 4 * LARGE_POINTS else 1)
            times = [pair.alone(side, "time", case) for _ in turns for side in (0, 1)]
            if any(isinstance(answer, str) for answer in times):
                sys.exit(f"{name}, {problem}: {times}")
            theirs, ours = min(times[0::2]), min(times[1::2])
            speeds.append(theirs / ours)
            print(f"{name}\t{problem}\t{theirs * 1e6:.1f}\t{ours * 1e6:.1f}\t{speeds[-1]:.2f}", flush=True)
        print(f"# {name}, {group}: geometric mean {statistics.geometric_mean(speeds):.2f}, least {min(speeds):.2f}")
    return all([pair.close() for pair in pairs.values()])  # noqa: C419 (every one must close)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["compare", "time", "serve"], help="serve is for its own use")
    parser.add_argument("frameworks", nargs="*", default=list(FRAMEWORKS), metavar="torch|cupy|jax")
    parser.add_argument("--brimstone", default="brimstone", help="the command (default: the one on the path)")
    parser.add_argument("--pairs", type=int, default=2, help="pairs of processes that share each framework's sweep")
    options = parser.parse_args()
    launcher = [options.brimstone, "run", "--report"]
    if options.job == "serve":
        serve(FRAMEWORKS[options.frameworks[0]]())
        return 0
    if options.job == "compare":
        return not compare(options.frameworks, launcher, options.pairs)
    return not time_all(options.frameworks, launcher)


if __name__ == "__main__":
    sys.exit(main())
