"""brimstone run: the libraries reach a command and its children, and nothing else about it changes."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, Program

pytestmark = pytest.mark.skipif(
    b"__asan_init" in (BUILD / "brimstone").read_bytes(), reason="instrumented libraries load only in such programs"
)
either_way = pytest.mark.parametrize("run", [["run"], ["run", "--report"]], ids=["plain", "report"])

USES_FFTW = """
import ctypes
fftw, pointer = ctypes.CDLL("libfftw3.so.3"), ctypes.c_void_p
fftw.fftw_plan_dft_1d.restype = pointer
x = (ctypes.c_double * 8)(*[1, 0] * 4)
plan = pointer(fftw.fftw_plan_dft_1d(4, x, x, -1, 64))
for _ in range(3):
    fftw.fftw_execute(plan)
print(x[0])
"""
USES_CUFFT = """
import ctypes
for name in "libcufft.so.11", "libcufft.so.12":
    cufft, version = ctypes.CDLL(name), ctypes.c_int()
    cufft.cufftGetVersion(ctypes.byref(version))
    print(version.value // 1000, cufft.cufftXtSetGPUs(1, 2, None))
"""


def test_report_sums_the_calls_of_all_children(brimstone):
    status, out, err = brimstone.run(
        ["run", "--report", "sh", "-c", 'cd /; "$0" -c "$1"; "$0" -c "$1"', sys.executable, USES_FFTW],
        env=os.environ | {"TMPDIR": "."},
    )
    assert (status, out.split()) == (0, ["16.0", "16.0"])
    heading, line = err.splitlines()
    assert heading == "brimstone: FFTW: served 6 calls of 1 distinct plan"
    assert line.split()[1:4] == ["6", "c2c", "4"]
    assert not list(Path().iterdir())


def test_both_cufft_versions_answer_and_refusals_are_reported(brimstone):
    status, out, err = brimstone.run(["run", "--report", sys.executable, "-c", USES_CUFFT])
    assert (status, out) == (0, "11 16\n12 16\n")
    assert "cuFFT: refused 2 calls" in err
    assert "several GPUs" in err


def test_report_says_when_nothing_reached_us(brimstone):
    status, out, err = brimstone.run("run --report true")
    assert (status, out) == (0, "")
    assert err.startswith("brimstone: nothing reached Brimstone")


def test_report_stays_short_and_printable(brimstone):
    lines = "".join(f"served\tlib\tproblem \x1b[2J {i}\t{i}\nnoise\n" for i in range(1, 101))
    err = brimstone.run(["run", "--report", "sh", "-c", 'cat >"$BRIMSTONE_REPORT"'], input=lines.encode())[2]
    assert [" ".join(line.split()[1:]) for line in err.splitlines()] == [
        "lib: served 5050 calls of 100 distinct plans",
        *(f"{i} problem ?[2J {i}" for i in range(100, 95, -1)),
        "and 95 more",
    ]


@either_way
def test_words_after_the_command_are_its_own(brimstone, run):
    words = ["--report", "--", "--help", "-3", "a b", "$(x)", "", *map(str, range(20))]
    for separator in [], ["--"]:
        assert brimstone.run([*run, *separator, "printf", r"%s\n", *words])[1].splitlines() == words


@either_way
def test_status_is_the_commands(brimstone, run):
    assert brimstone.run([*run, "sh", "-c", "exit 42"])[0] == 42
    assert brimstone.run([*run, "sh", "-c", "kill -TERM $$"])[0] == -signal.SIGTERM
    assert brimstone.run([*run, "."])[0] == 126
    status, _, err = brimstone.run([*run, "absent\x1b"])
    assert status == 127
    assert "cannot run 'absent?'" in err


@either_way
@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "USR1"])
def test_signals_reach_the_command(brimstone, run, name):
    script = f"trap 'exit 7' {name}; echo; while :; do sleep 0.01; done"
    with subprocess.Popen(
        brimstone.command([*run, "sh", "-c", script]),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert process.wait(60) == 7


def test_killing_the_reporter_kills_the_command(brimstone):
    words = brimstone.command(["run", "--report", "sh", "-c", "echo; exec sleep 100"])
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": "."}) as process:
        process.stdout.readline()
        process.kill()
        assert process.communicate(timeout=60)[0] == b""


def test_the_users_own_search_paths_are_kept(brimstone):
    environment = os.environ | {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/mine"}
    preload, path = brimstone("run printenv LD_PRELOAD LD_LIBRARY_PATH", env=environment).splitlines()
    assert preload.endswith(":libm.so.6")
    assert path.endswith(":/mine")


def copy_of_the_build(folder):
    shutil.copytree(BUILD / "lib", Path(folder, "lib"), symlinks=True)
    return Program(Path(shutil.copy(BUILD / "brimstone", folder)).resolve())


def test_a_folder_with_a_space_serves():
    assert "my programs/lib/brimstone/fftw/libfftw3.so.3" in copy_of_the_build("my programs")("run cat /proc/self/maps")


def test_a_folder_with_a_colon_is_refused():
    status, _, err = copy_of_the_build("a:b").run("run true")
    assert status == 125
    assert "no ':'" in err


def test_run_needs_a_command(brimstone):
    brimstone.refuses("run --report", "too few arguments")
    brimstone.refuses("run --device cpu true", "run takes no --device")
