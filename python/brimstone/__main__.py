"""python -m brimstone run: start a program whose calls of numpy.fft, scipy.fft, FFTW and cuFFT reach Brimstone."""

import os
import shutil
import signal
import sys
from pathlib import Path

_USAGE = """usage: python -m brimstone run [--report] SCRIPT | -m MODULE | -c CODE | COMMAND [ARGUMENT...]

Runs a program and its children with Brimstone in place of numpy.fft, scipy.fft, FFTW and cuFFT.

  --report  end with what was served and what was refused, on standard error"""
_USAGE_STATUS = 2

_PACKAGE = Path(__file__).parent
_LAUNCHER = _PACKAGE / "lib" / "brimstone" / "run"  # the one behind `brimstone run`, which sees to FFTW and cuFFT


def _is_for_python(word: str) -> bool:
    """Whether a command line that starts so holds the interpreter's arguments, rather than a command."""
    if word.startswith("-") or word.endswith((".py", ".pyz")):
        return True
    return os.path.isfile(word) and not os.access(word, os.X_OK) and not shutil.which(word)


def _run(options: list[str], command: list[str]) -> None:
    if _is_for_python(command[0]):
        command = [sys.executable, *command]
    folders = str(_PACKAGE / "_startup"), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    # Python ignores these as it starts, which the program would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    sys.stdout.flush()  # a sitecustomize may have printed
    os.execv(_LAUNCHER, [str(_LAUNCHER), *options, "--", *command])


def _main(words: list[str]) -> int:
    if words in (["-h"], ["--help"], ["run", "-h"], ["run", "--help"]):
        print(_USAGE)
        return 0
    options = ["--report"] if words[1:2] == ["--report"] else []
    command = words[1 + len(options) :]
    if command[:1] == ["--"]:
        del command[0]
    if words[:1] == ["run"] and command and not command[0].startswith("--"):
        _run(options, command)
    print(_USAGE, file=sys.stderr)
    return _USAGE_STATUS


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
