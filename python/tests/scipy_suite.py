"""Run SciPy's installed transform and fftconvolve tests with our backend set, and count the calls that it serves."""

import multiprocessing
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest
import scipy.fft

from brimstone import scipy_backend

SCIPY = Path(scipy.__file__).parent
SUITES = [
    f"{SCIPY}/fft/tests/test_basic.py",
    f"{SCIPY}/fft/tests/test_real_transforms.py",
    f"{SCIPY}/signal/tests/test_signaltools.py::TestFFTConvolve",
]


class CountingBackend:
    __ua_domain__ = scipy_backend.__ua_domain__

    def __init__(self):
        self.served = Counter()
        self.handed_back = Counter()

    def __ua_function__(self, method, args, kwargs):
        result = scipy_backend.__ua_function__(method, args, kwargs)
        (self.handed_back if result is NotImplemented else self.served)[method.__name__] += 1
        return result


class RealForks:
    """SciPy's conftest starts children from a fresh server, where its test of forking would not reach our backend."""

    def pytest_collection_finish(self):
        multiprocessing.set_start_method("fork", force=True)


def main():
    backend = CountingBackend()
    # Global, to reach the tests' threads too. SciPy's own backend then takes what ours hands back.
    scipy.fft.set_global_backend(backend)
    scipy.fft.register_backend("scipy")
    with tempfile.TemporaryDirectory() as root:
        options = ["-q", "-p", "no:cacheprovider", f"--rootdir={root}", *sys.argv[1:]]
        status = pytest.main([*options, *SUITES], plugins=[RealForks()])
    print(f"served {backend.served.total()} calls: {dict(backend.served)}")
    print(f"handed back {backend.handed_back.total()} calls: {dict(backend.handed_back)}")
    return status or backend.served.total() <= backend.handed_back.total()


if __name__ == "__main__":
    sys.exit(main())
