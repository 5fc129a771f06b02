"""OUT appears whole or not at all, and pipes that never end are served as they come."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import assert_close, noise, spectrogram

SIGNAL = noise(1 << 16, "f4")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(brimstone, words, **options):
    def hear_interrupts():  # a shell's background job ignores them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    return subprocess.Popen(
        brimstone.command(words), stdin=subprocess.PIPE, bufsize=0, preexec_fn=hear_interrupts, **options
    )


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("words", ["fft", "scale 2", "spectrogram", "psd --size 4096"])
@pytest.mark.parametrize("out", ["out.npy", "out.png"])
def test_a_full_disk_leaves_the_earlier_file(brimstone, words, out):
    np.save("in.npy", 50 * np.abs(SIGNAL))
    Path(out).write_text("earlier")
    brimstone.refuses(f"{words} in.npy {out}", f"cannot write {out}: File too large", preexec_fn=disk_of(4000))


@pytest.mark.parametrize("out", ["out.npy", "out.csv", "out.png"])
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_earlier_file_and_no_other(brimstone, out, interrupt):
    Path(out).write_text("earlier")
    with start(brimstone, f"spectrogram - {out} --format f32") as process:
        process.stdin.write(bytes(4 << 20))  # more than the pipe holds, so work has begun
        process.send_signal(interrupt)
        assert process.wait() == -interrupt
    assert [path.name for path in Path().iterdir()] == [out]
    assert Path(out).read_text() == "earlier"


def test_replacing_a_file_keeps_its_mode_and_links_to_it(brimstone):
    np.save("real.npy", SIGNAL)
    Path("real.npy").chmod(0o640)
    Path("link.npy").symlink_to("real.npy")
    brimstone("scale 2 link.npy link.npy")
    assert Path("link.npy").is_symlink()
    assert Path("real.npy").stat().st_mode & 0o777 == 0o640
    assert np.array_equal(np.load("real.npy"), 2 * SIGNAL)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fft in.npy out.txt", "name it .npy or .png"),
        ("psd in.npy out.txt", "name it .npy, .csv or .png"),
        ("fft in.npy missing/out.npy", "cannot write missing/out.npy: No such file"),
        ("fft missing.npy out.npy", "cannot read missing.npy: No such file"),
        ("fft . out.npy", "directory"),
        ("psd in.npy ./in.npy", "the recording itself"),
    ],
)
def test_bad_paths_are_refused(brimstone, words, cause):
    np.save("in.npy", SIGNAL)
    brimstone.refuses(words, cause)


def rows_in(path):
    if not Path(path).exists():
        return np.empty((0, 0))
    if path.endswith(".npy"):
        return np.load(path)
    return np.loadtxt(Path(path).read_text().split("\n")[1:-1], np.float32, delimiter=",", ndmin=2)[:, 1:]


def expected_rows(count):
    return spectrogram(SIGNAL[: count * 1024], window="hann", noverlap=0)[2].reshape(count, 4, -1).mean(1)


@pytest.mark.parametrize("out", ["out.npy", "out.csv"])
def test_rows_from_an_open_pipe_appear_as_they_come_and_outlast_an_interrupt(brimstone, device, out):
    with start(brimstone, f"psd - {out} --format f32 --overlap 0 --every 4 --device {device}") as process:
        process.stdin.write(SIGNAL[:2100].tobytes())
        wait_until(lambda: len(rows_in(out)) == 2)
        process.stdin.write(SIGNAL[2100:5500].tobytes())
        wait_until(lambda: len(rows_in(out)) == 5)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert_close(rows_in(out), expected_rows(5))


@pytest.mark.parametrize("out", ["out.npy", "out.csv"])
def test_a_full_disk_keeps_the_whole_rows_from_an_open_pipe(brimstone, out):
    with start(brimstone, f"psd - {out} --format f32 --overlap 0 --every 4", stderr=subprocess.PIPE) as process:
        process.stdin.write(SIGNAL[:2048].tobytes())
        wait_until(lambda: len(rows_in(out)) == 2)
        whole = Path(out).read_bytes()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (len(whole) + 100,) * 2)
        assert b"cannot write" in process.communicate(SIGNAL[2048:4096].tobytes())[1]
    assert process.returncode == 1
    assert Path(out).read_bytes() == whole


def test_a_picture_from_an_open_pipe_is_redrawn(brimstone):
    with start(brimstone, "psd - out.png --format f32 --every 4") as process:
        process.stdin.write(SIGNAL[:2048].tobytes())
        wait_until(Path("out.png").exists)
        first = Path("out.png").read_bytes()
        process.stdin.write(SIGNAL[2048:8192].tobytes())
        wait_until(lambda: Path("out.png").read_bytes() != first)
    assert process.returncode == 0
    with Image.open("out.png") as picture:
        picture.verify()


@pytest.mark.parametrize("words", ["psd - out.npy", "spectrogram - out.png", "psd - out.csv --every 999"])
def test_memory_does_not_grow_with_the_recording(brimstone, words):
    def peak_kib_after(process, mebibytes):
        for _ in range(mebibytes):
            process.stdin.write(bytes(1 << 20))
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0])

    with start(brimstone, f"{words} --format cf32") as process:
        early, late = peak_kib_after(process, 48), peak_kib_after(process, 128)
    assert process.returncode == 0
    assert late - early < 4096


def test_a_terminal_shows_a_progress_bar_and_is_left_clean(brimstone):
    SIGNAL.tofile("in.f32")
    screen, terminal = pty.openpty()
    subprocess.run(brimstone.command("psd in.f32 out.npy"), stderr=terminal, check=True)
    shown = b""
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"]   0%" in shown
