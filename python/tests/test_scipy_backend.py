import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.fft
from helpers import assert_close, random

import brimstone


def test_the_backend_alone_serves_ffts():
    x = random((4, 30), "f4")
    with scipy.fft.set_backend(brimstone.scipy_backend, only=True):
        results = scipy.fft.rfft2(x), scipy.fft.rfftn(x=x, workers=2), scipy.fft.rfft2(x, None, (0, 1), None, False, 1)
    for result in results:
        assert_close(result, scipy.fft.rfft2(x))


def test_what_we_lack_is_handed_back():
    x = random(16, "f8")
    with scipy.fft.set_backend(brimstone.scipy_backend):
        cosines, extended = scipy.fft.dct(x), scipy.fft.fft(x.astype(np.longdouble))
    np.testing.assert_array_equal(cosines, scipy.fft.dct(x))
    assert extended.dtype == np.clongdouble


def test_scipys_own_tests_pass():
    subprocess.run([sys.executable, Path(__file__).with_name("scipy_suite.py")], check=True)
