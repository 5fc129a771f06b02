"""Help, devices, plan, and mistakes on the command line."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
COMMANDS = ["irfftn", "idstn", "filter", "run", "scale", "spectrogram", "psd", "plan", "devices"]


def test_the_version_is_the_headers(brimstone):
    parts = re.findall(r"define BRIM_VERSION_\w+ (\d+)", (ROOT / "include/brimstone.h").read_text())
    assert brimstone("--version") == f"brimstone {'.'.join(parts)}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_help_and_the_manual_page(brimstone, command):
    text = brimstone([command, "--help"])
    assert command in brimstone("--help")
    assert text.startswith(f"Usage: brimstone {command} ")
    assert max(map(len, text.splitlines())) <= 80
    documented = (Path(brimstone.path).parent / "cli/brimstone.1").read_text().replace("\\&", "").replace("\\-", "-")
    assert text.splitlines()[2] in documented
    assert [option for option in re.findall(r"--[a-z-]+", text) if option not in documented] == []


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("ids", "idst idstn"),
        ("--device cpu sp", "spectrogram"),
        ("psd in.wav --pe", "--peaks"),
        ("spectrogram --pe", ""),
        ("dct --t", "--type"),
        ("psd --window ha", "hamming hann"),
        ("psd --window = k", "kaiser:"),
        ("fft --norm o", "ortho"),
        ("psd --format c", "cf32 cf64 ci16 ci32 ci8 cu8"),
        ("fft --size 4 in", ""),
        ("run --re", "--report"),
        ("run ls --re", ""),
    ],
)
def test_bash_completes_commands_options_and_values(brimstone, program, line, offers):
    script = '. "$0"; COMP_WORDS=(brimstone "$@") COMP_CWORD=$#; _brimstone; echo "${COMPREPLY[@]}"'
    words = ["-c", script, Path(brimstone.path).parent / "cli/completion.bash", *line.split()]
    assert sorted(program(shutil.which("bash"))(words).split()) == offers.split()


def test_devices_lists_the_cpu_first(brimstone):
    assert re.match(r"cpu +.*, \d+ threads?, ", brimstone("devices"))


def test_devices_says_why_a_driver_offers_no_gpu(brimstone, monkeypatch):
    no_driver = re.search(r"/\S+/libm[.-]\S+", Path("/proc/self/maps").read_text())[0]
    Path("libcuda.so.1").symlink_to(no_driver)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    assert brimstone("devices", warning="no GPU can be used: the NVIDIA driver").startswith("cpu")


def test_plan_prints_the_device_the_passes_and_the_workspace(brimstone, device):
    text = brimstone(["plan", "r2c 1024x4096 b2", "--device", device])
    assert text.startswith(device)
    assert "pass" in text
    assert "workspace" in text
    assert text == brimstone(f"--device={device} plan r2c 1024x4096 b2")


@pytest.mark.parametrize("problem", ["dct2 8x8 b100 ortho", "r2hc,dst1,dct4 6x7x8 f64 inverse", "r2c 1000 bf16"])
def test_plan_takes_real_to_real_and_half_problems(brimstone, device, problem):
    assert problem.split()[1] in brimstone(f"plan {problem} --device {device}").splitlines()[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no command"),
        ("dct2 in.npy out.npy", "unknown command 'dct2'"),
        ("dct in.npy out.npy --type 5", "--type is '5'"),
        ("idct in.npy out.npy --type 1 --size 1", "at least 2 points"),
        ("fft in.npy out.npy --type 1", "fft takes no --type"),
        ("fft in.npy", "too few arguments"),
        ("fft in.npy out.npy more.npy", "unexpected argument 'more.npy'"),
        ("fft in.npy out.npy --fast", "unknown option '--fast'"),
        ("fft in.npy out.npy -x", "unknown option '-x'"),
        ("fft in.npy out.npy --size", "--size needs a value"),
        ("fft in.npy out.npy --size 4y4", "--size is '4y4'"),
        ("fft in.npy out.npy --size 99999999999999999999", "--size is"),
        ("fft in.npy out.npy --norm unitary", "backward, ortho or forward"),
        ("fft in.npy out.npy --window hann", "fft takes no --window"),
        ("spectrogram in.npy out.npy --max-hold", "would hold nothing"),
        ("fft in.npy out.npy --device cuda:99", "cuda"),
        ("psd in.npy out.npy --device tpu", "tpu"),
        ("plan r2c 12y4", "12y4"),
        (["fft", "two\nlines.npy", "out.npy"], "two?lines.npy"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(brimstone, words, cause):
    np.save("in.npy", np.ones(300))
    brimstone.refuses(words, cause)


def test_two_dashes_end_the_options(brimstone):
    np.save("--in.npy", np.ones(2))
    brimstone("fft -- --in.npy out.npy")
    assert np.load("out.npy").tolist() == [2, 0]
