"""Run SciPy's installed tests of fftconvolve, oaconvolve and correlate on those of brimstone.signal."""

import sys
import tempfile
from pathlib import Path

import pytest
import scipy.signal

from brimstone import signal

FILE = Path(scipy.signal.__file__).parent / "tests" / "test_signaltools.py"
NAMES = ["fftconvolve", "oaconvolve", "correlate"]
SUITES = ["FFTConvolve", "OAConvolve", "AllFreqConvolves", "Correlate", "CorrelateReal", "CorrelateComplex"]


class OurFunctions:
    """They go in after collection, where SciPy's marks look for its own functions."""

    def pytest_collection_modifyitems(self, items):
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
