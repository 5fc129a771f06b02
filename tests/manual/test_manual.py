"""Runs the manual's snippets against the build: today's, and with their examples those of each release."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from PIL import Image

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BRIMSTONE_BUILD", ROOT / "build")).resolve()
RELEASES = {"0.1.0": "7931696"}
PHOTOGRAPH = Path(skimage.data.__file__).parent / "chelsea.png"
C = [os.environ.get("CC", "cc"), "-x", "c", "-std=gnu11"]
CPP = [os.environ.get("CXX", "c++"), "-x", "c++", "-std=c++20"]


def run(command, **options):
    result = subprocess.run(command, capture_output=True, timeout=300, check=False, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


@pytest.fixture(autouse=True)
def _own_folder_on_the_cpu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BRIMSTONE_DEVICE", "cpu")
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]]))


@pytest.fixture(scope="session", params=["today", *RELEASES])
def tree(request, tmp_path_factory):
    """The sources of one version."""
    if request.param == "today":
        return ROOT
    commit = RELEASES[request.param]
    git = ["git", "-C", ROOT]
    if not shutil.which("git") or subprocess.run([*git, "cat-file", "-e", commit], check=False).returncode:
        pytest.skip(f"this checkout lacks the history of release {request.param}, commit {commit}")
    folder = tmp_path_factory.mktemp("release")
    run(["tar", "-x", "-C", folder], input=run([*git, "archive", commit]))
    return folder


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def built(source, headers, compiler=C, libraries=()):
    """Links with today's libraries. With a release's headers, that is what a program built back then meets."""
    folders = [BUILD / "src", BUILD / "compat/sip"]
    includes = [f"-I{headers / folder}" for folder in ("include", "compat/sip/include", "examples")]
    links = [flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
    libraries = ["-lasdsip", "-lbrimstone", "-lm", "-lpthread", *libraries]
    run([*compiler, "-", "-o", "program", *includes, *links, *libraries], input=source.encode())
    return "./program"


def ways_to_build(tree):
    return [(ROOT, C), (ROOT, CPP)] if tree == ROOT else [(ROOT, C), (tree, C)]


def test_the_whole_programs_print_what_the_manual_says(tree):
    frames = 2000
    samples = np.tile(np.array([3, 4], np.int16), 128 * (frames + 1)).tobytes()
    for way in ways_to_build(tree):
        readme, interface, streaming = (
            snippets(tree / page, "c")[0] for page in ("README.md", "docs/c-interface.md", "docs/streaming.md")
        )
        assert run([built(readme, *way)]) == b"bin 2 is 4\n"
        assert [complex(line.replace("i", "j")) for line in run([built(interface, *way)]).decode().split()] == [
            6,
            -2 + 2j,
            -2,
        ]
        rows = np.frombuffer(run([built(streaming, *way)], input=samples), np.float32).reshape(2, 256)
        np.testing.assert_allclose(rows[:, 0], 20 * np.log10(5 * 256), rtol=1e-6)
        assert np.all(rows[:, 1:] < -60)


def test_the_fragments_of_c_succeed(tree):
    frame = (Path(__file__).parent / "fragments.c.in").read_text()
    pages = [[code for code in snippets(page, "c") if "int main(" not in code] for page in tree.glob("docs/*.md")]
    assert sum(map(len, pages)) >= 6
    for fragments in filter(None, pages):
        for way in ways_to_build(tree):
            run([built(frame.replace("@FRAGMENTS@", "".join(f"{{\n{code}}}\n" for code in fragments)), *way)])


def test_the_python_snippets_succeed(tree):
    code = [snippet for snippet in snippets(tree / "docs/python.md", "python") if not re.search("cuda|torch", snippet)]
    assert len(code) >= 6
    assert b"0 1024 (1, 256)" in run([sys.executable, "-c", "\n".join(code)])


def test_the_recipes_for_solvers_succeed():
    code = [*snippets(ROOT / "docs/spectral-methods.md", "python"), "print(k_space.dtype, sharper.shape)"]
    assert run([sys.executable, "-c", "\n".join(code)]) == b"complex64 (8, 640, 510)\n"


@pytest.mark.skipif(not (BUILD / "mpi").exists(), reason="this build has no MPI")
def test_the_mpi_programs_succeed():
    page, mpirun = ROOT / "docs/mpi.md", [ROOT / "tools/mpirun.sh", "3"]
    libraries = [f"-L{BUILD}/mpi", f"-Wl,-rpath,{BUILD}/mpi", "-lbrimstone_mpi"]
    assert run([*mpirun, built(snippets(page, "c")[0], ROOT, ["mpicc", *C[1:]], libraries)]) == b"bin 0 is 32768\n"
    run([*mpirun, sys.executable, "-m", "mpi4py", "-c", snippets(page, "python")[0]])


def test_the_commands_succeed(tree):
    shutil.copy(PHOTOGRAPH, "photo.png")
    np.random.default_rng(0).integers(-99, 99, 1 << 21, np.int16).tofile("band.ci16")  # quicker than make_band.py
    Path("build").symlink_to(BUILD)
    lines = [
        line
        for page in (tree / "README.md", tree / "docs/command-line.md")
        for line in "".join(snippets(page, "sh")).splitlines()
        if not line.startswith("make ") and "make_band.py" not in line
    ]
    run(["bash", "-euo", "pipefail", "-c", "\n".join(lines)])
    with Image.open("photo.png") as photo, Image.open("back.png") as back:
        assert np.array_equal(photo, back)
    assert len(Path("band.csv").read_text().splitlines()) == 1 + 4096


@pytest.mark.parametrize("name", ["blur", "radar", "radio", "sip"])
@pytest.mark.parametrize("tree", RELEASES, indirect=True)
def test_a_releases_examples_give_what_todays_do(tree, name):
    def result_of(program):
        if name != "blur":
            return [float(number) for number in re.findall(rb"[-+]?\d+(?:\.\d+)?", run([program]))]
        run([program, PHOTOGRAPH, "out.png", "3"])
        with Image.open("out.png") as picture:
            return np.array(picture, float)

    expected = result_of(BUILD / "examples" / name)
    assert len(expected) > 0
    for way in ways_to_build(tree):
        found = result_of(built((tree / f"examples/{name}.c").read_text(), *way, libraries=["-lpng"]))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1 if name == "blur" else 0)


@pytest.mark.parametrize("tree", RELEASES, indirect=True)
def test_a_releases_dask_example_succeeds(tree):
    assert run([sys.executable, tree / "python/examples/dask_batches.py"])
