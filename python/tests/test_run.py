"""python -m brimstone run, on programs that know nothing of Brimstone."""

import os
import re
import signal
import subprocess
import sys
import textwrap

import pytest

RUN = [sys.executable, "-m", "brimstone", "run"]


def run(*words, status=0, **options):
    finished = subprocess.run([*RUN, *words], capture_output=True, text=True, timeout=300, **options)
    assert finished.returncode == status, finished.stdout + finished.stderr
    return finished


def counts_in(report):
    lines = re.findall(r"brimstone: (\S+): (served|refused) (\d+) call", report)
    return {f"{library} {verb}": int(count) for library, verb, count in lines}


@pytest.fixture
def counts_of(tmp_path):
    """Run a script, and return the totals in its report."""

    def counts(source):
        (tmp_path / "program.py").write_text(textwrap.dedent(source))
        return counts_in(run("--report", tmp_path / "program.py").stderr)

    return counts


def test_a_script_a_module_code_and_a_command_get_their_arguments(tmp_path):
    source = "import sys; print(__name__, sys.argv[1:], 'numpy' in sys.modules); sys.exit(7)"
    for name in ("echoing.py", "bare"):
        (tmp_path / name).write_text(source)
    for words in (["echoing.py"], ["bare"], ["-m", "echoing"], ["-c", source], ["--", sys.executable, "bare"]):
        finished = run(*words, "--report", "a b", status=7, cwd=tmp_path)
        assert (finished.stdout, finished.stderr) == ("__main__ ['--report', 'a b'] False\n", "")


def test_a_wrong_command_line_is_explained():
    for words in ([], ["--report"], ["--reprot", "true"]):
        assert "usage:" in run(*words, status=2).stderr
    assert "no-such-command" in run("no-such-command", status=127).stderr


@pytest.mark.parametrize("options", [[], ["--report"]])
def test_signals_are_passed_on(options):
    with subprocess.Popen([*RUN, *options, "sh", "-c", "echo; exec sleep 100"], stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        program.terminate()
    assert program.returncode == -signal.SIGTERM
    run(*options, "sh", "-c", "kill -PIPE $$", status=-signal.SIGPIPE)


def test_another_sitecustomize_still_runs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    source = "import sys, sitecustomize; print(sitecustomize.__file__, any('_startup' in p for p in sys.path))"
    assert run("-c", source, env=environment).stdout == f"theirs\ntheirs\n{tmp_path}/sitecustomize.py False\n"


def test_numpy_is_served_in_the_program_and_its_children_without_scipy(counts_of):
    program = """
        import multiprocessing, subprocess, sys
        from numpy.fft import fft

        if __name__ == "__main__":
            assert fft([1, 1]).tolist() == [2, 0] and "scipy" not in sys.modules
            subprocess.run([sys.executable, "-c", "import numpy; numpy.fft.rfft2([[1]])"], check=True)
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    pool.map(fft, [[1, 2, 3]] * 10)
    """
    assert counts_of(program) == {"numpy.fft served": 22}


def test_numpys_types_orders_and_errors_are_kept(counts_of):
    program = """
        import inspect, itertools, numpy as np

        def outcome(function, *arguments):
            try:
                return function(*arguments)
            except Exception as error:
                return repr(error)

        x = np.arange(60).reshape(3, 4, 5) % 7
        arrays = [x.astype(code) for code in "?BhqefdgFDG"] + [x.T, x.transpose(1, 2, 0)[::2], x[:0], x[..., :1], 3]
        for name, a in itertools.product([name for name in np.fft.__all__ if name.strip("2n").endswith("fft")], arrays):
            many = [(None, (2, 0)), ((6, -1), (0, 1), "ortho"), (None, (0, 0)), (None, ()), (None, 1), ((0,), (0,))]
            for arguments in [(), *(many if name[-1] in "2n" else [(7, 0, "forward"), (0,), (None, 3), (2.0,)])]:
                ours = outcome(getattr(np.fft, name), a, *arguments)
                theirs = outcome(inspect.unwrap(getattr(np.fft, name)), a, *arguments)
                if isinstance(theirs, str):
                    assert ours == theirs
                    continue
                assert (ours.shape, ours.dtype, ours.strides) == (theirs.shape, theirs.dtype, theirs.strides)
                assert np.allclose(ours, theirs, rtol=0, atol=2000 * np.finfo(np.result_type(ours, 1.0)).eps)
    """
    assert counts_of(program)["numpy.fft served"] > 300


def test_arrays_that_override_numpy_still_do(counts_of):
    program = """
        import numpy as np

        class Overriding:
            def __array_function__(self, function, types, args, kwargs):
                return {np.fft.fft: "one", np.fft.fftn: "many"}[function]

        assert (np.fft.fft(Overriding()), np.fft.fftn([1], out=Overriding())) == ("one", "many")
    """
    assert counts_of(program) == {}


def test_scipy_is_served_on_one_thread_and_gets_back_the_rest(counts_of):
    program = """
        import os, numpy as np, scipy.signal
        from scipy.fft import dct, fft2

        threads = os.listdir("/proc/self/task")
        image = np.ones((1024, 1024), "f4")
        assert fft2(image).dtype == np.fft.fft2(image).dtype == "c8" and os.listdir("/proc/self/task") == threads
        assert np.allclose(scipy.signal.fftconvolve([1, 2], [1, 3]), [1, 5, 6]) and dct([1, 1])[0] == 4
        assert dct(np.ones(2, "g")).dtype == "g"
    """
    assert counts_of(program) == {"numpy.fft served": 1, "scipy.fft served": 5, "scipy.fft refused": 1}


def test_scipy_still_gives_numpy_arrays_for_tensors(counts_of):
    pytest.importorskip("torch")
    program = "import numpy, scipy.fft, torch; assert type(scipy.fft.fft(torch.ones(4))) is numpy.ndarray"
    assert counts_of(program) == {"scipy.fft refused": 1}


def test_fftw_and_cufft_are_ours(counts_of):
    program = """
        from ctypes import CDLL, byref, c_double, c_int, c_void_p

        fftw, x = CDLL("libfftw3.so.3"), (c_double * 4)(1, 0, 2, 0)
        fftw.fftw_plan_dft_1d.restype = c_void_p
        fftw.fftw_execute(c_void_p(fftw.fftw_plan_dft_1d(2, x, x, -1, 64)))
        assert list(x) == [3, 0, -1, 0]
        assert CDLL("libcufft.so.12").cufftGetVersion(byref(c_int())) == 0
        with open("/proc/self/maps") as maps:
            assert all("/brimstone/cufft/" in line for line in maps if "libcufft" in line)
    """
    assert counts_of(program) == {"FFTW served": 1}


def test_numpys_own_tests_pass(tmp_path):
    options = "-q", "-p", "no:cacheprovider", "--noconftest", "--pyargs"
    counts = counts_in(run("--report", "-m", "pytest", *options, "numpy.fft", cwd=tmp_path).stderr)
    assert counts["numpy.fft served"] > counts["numpy.fft refused"]
