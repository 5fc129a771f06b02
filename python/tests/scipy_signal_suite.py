"""Run SciPy's installed tests on the functions that brimstone.signal shares with it."""

import sys
import tempfile
from pathlib import Path

import pytest
import scipy.signal

from brimstone import signal

FILE = Path(scipy.signal.__file__).parent / "tests" / "test_signaltools.py"
NAMES = ["fftconvolve", "oaconvolve", "correlate", "hilbert"]
SUITES = ["FFTConvolve", "OAConvolve", "AllFreqConvolves", "Correlate", "CorrelateReal", "CorrelateComplex"]
SUITES += ["Resample", "Hilbert"]


class OurFunctions:
    """They go in after collection, where SciPy's marks look for its own functions."""

    def pytest_collection_modifyitems(self, items):
        scipy.signal.resample = signal.resample  # its tests find this one in the package
        for item in items:
            for name in NAMES:
                setattr(item.module, name, getattr(signal, name))
            parameters = item.callspec.params if hasattr(item, "callspec") else {}
            if "convapproach" in parameters:
                parameters["convapproach"] = getattr(signal, parameters["convapproach"].__name__)


def main():
    with tempfile.TemporaryDirectory() as root:
        options = ["-q", "-p", "no:cacheprovider", f"--rootdir={root}", *sys.argv[1:]]
        return pytest.main([*options, *(f"{FILE}::Test{suite}" for suite in SUITES)], plugins=[OurFunctions()])


if __name__ == "__main__":
    sys.exit(main())
