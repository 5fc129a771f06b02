"""OUT appears whole or not at all, and pipes that never end are served as they come."""

import io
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
from samples import DATA, assert_close, chunk, format_chunk, noise, riff, spectrogram, welch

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
    np.save("in.npy", 25 * np.abs(SIGNAL))
    brimstone(f"{words} in.npy {out}")  # on a new system Fontconfig first writes its cache, which needs room too
    Path(out).write_text("earlier")
    brimstone.refuses(f"{words} in.npy {out}", f"cannot write {out}: File too large", preexec_fn=disk_of(4000))


def has_unnamed_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_RDWR))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("out", ["out.npy", "out.csv", "out.png"])
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_a_file_leaves_the_earlier_file_and_no_other(brimstone, out, interrupt):
    if interrupt == signal.SIGKILL and not has_unnamed_files():
        pytest.skip("this file system has no unnamed files")
    Path(out).write_text("earlier")
    with Path("in.f32").open("wb") as file:
        file.truncate(1 << 36)  # sparse
    with start(brimstone, f"psd in.f32 {out} --every 9999") as process:
        wait_until(lambda: int(Path(f"/proc/{process.pid}/io").read_text().split()[1]) > 1 << 24)
        process.send_signal(interrupt)
        assert process.wait() == -interrupt
    Path("in.f32").unlink()
    assert [path.name for path in Path().iterdir()] == [out]
    assert Path(out).read_text() == "earlier"


LONG = noise((1 << 19) + 77, "<f4")  # more than a pipe holds, so work has begun once it is written


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["psd", "spectrogram"])
@pytest.mark.parametrize(
    ("form", "header"),
    [("f32", b""), ("wav", riff(format_chunk(1, 32, 3), chunk(b"data", b"", 1 << 30)))],
    ids=["f32", "wav"],
)
def test_an_interrupt_ends_a_pipe_and_gives_the_result_so_far(brimstone, interrupt, command, form, header):
    with start(brimstone, f"{command} - out.npy --format {form} --rate 1", stderr=subprocess.PIPE) as process:
        process.stdin.write(header + LONG.tobytes() + b"ab")
        process.send_signal(interrupt)
        assert process.wait() == -interrupt
        assert process.stderr.read() == b""
    assert_close(np.load("out.npy"), welch(LONG)[1] if command == "psd" else spectrogram(LONG)[2])


def test_a_dangling_link_is_written_through(brimstone):
    np.save("in.npy", SIGNAL)
    Path("folder").mkdir()
    Path("folder/link.npy").symlink_to("real.npy")
    Path("out.npy").symlink_to("folder/link.npy")
    brimstone("scale 2 in.npy out.npy")
    assert Path("out.npy").is_symlink()
    assert np.array_equal(np.load("folder/real.npy"), 2 * SIGNAL)


@pytest.mark.parametrize("earlier", [10, 1 << 20])
def test_a_file_keeps_its_hard_links(brimstone, earlier):
    Path("out.npy").write_bytes(bytes(earlier))
    os.link("out.npy", "other.npy")
    brimstone("psd - out.npy --format f32 --overlap 0 --every 4", input=LONG.tobytes()[: 4 << 19])
    assert Path("other.npy").samefile("out.npy")
    assert Path("out.npy").stat().st_size == 128 + 512 * 129 * 4
    assert np.load("other.npy").shape == (512, 129)


def test_a_file_keeps_its_owner_and_group(brimstone):
    groups = [12345] if os.geteuid() == 0 else [group for group in os.getgroups() if group != os.getegid()]
    if not groups:
        pytest.skip("no second group")
    np.save("in.npy", SIGNAL)
    owner = os.geteuid() or 12345
    os.chown("in.npy", owner, groups[0])
    brimstone("scale 2 in.npy in.npy")
    assert (Path("in.npy").stat().st_uid, Path("in.npy").stat().st_gid) == (owner, groups[0])


@pytest.mark.parametrize(
    ("words", "shape"), [("psd", (129,)), ("spectrogram", (292, 129)), ("psd --every 100", (6, 129))]
)
def test_a_fifo_gets_a_true_npy_header(brimstone, words, shape):
    np.save("in.npy", SIGNAL)
    os.mkfifo("out.npy")
    with start(brimstone, f"{words} in.npy out.npy") as process:
        content = io.BytesIO(Path("out.npy").read_bytes())
    assert process.returncode == 0
    assert np.load(content).shape == shape
    assert content.read() == b""


def test_a_fifo_is_refused_rows_of_unknown_number(brimstone):
    os.mkfifo("out.npy")
    brimstone.refuses("spectrogram - out.npy --format f32", "number of rows is not known", input=DATA)


@pytest.mark.parametrize("closed", [[2], [0, 1, 2]])
def test_a_warning_stays_out_of_the_result_when_standard_error_is_closed(brimstone, closed):
    np.save("in.npy", np.full((4, 4), 999))
    brimstone("scale 1 in.npy out.png --depth 8", preexec_fn=lambda: list(map(os.close, closed)))
    with Image.open("out.png") as picture:
        assert np.all(np.asarray(picture) == 255)
    assert Path("out.png").read_bytes().endswith(b"IEND\xae\x42\x60\x82")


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
        ("fft in.npy ./in.npy --size 8", "the input itself"),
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
