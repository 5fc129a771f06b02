"""Run NumPy's installed tests of numpy.fft with our functions in place of its own."""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from brimstone import fft

# Where NumPy and SciPy differ, brimstone.fft follows SciPy. Each of these tests must fail, and docs/python.md says why.
DIFFERENCES = {
    r"long_short.*\[longdouble": "long double is refused",
    r"test_rfftn$": "an axis may not be repeated",
    r"test_s_axes_none": "s without axes is not deprecated",
    r"test_s_contains_none": "s holds -1, not None, for a whole axis",
}


class OurChoices:
    def pytest_collection_modifyitems(self, items):
        for item in items:
            for pattern, reason in DIFFERENCES.items():
                if re.search(pattern, item.name):
                    item.add_marker(pytest.mark.xfail(reason=reason, strict=True))

    @pytest.fixture(autouse=True)
    def any_wording(self, monkeypatch):
        """An error must have NumPy's type, but not its words."""
        raises = pytest.raises
        monkeypatch.setattr(pytest, "raises", lambda error, match=None: raises(error))


def main():
    # The shifts and frequencies already are NumPy's own functions.
    for name in set(np.fft.__all__) & set(fft.__all__):
        if not name.endswith(("shift", "freq")):
            setattr(np.fft, name, getattr(fft, name))
    np.random.seed(0)
    with tempfile.TemporaryDirectory() as root:
        options = ["-q", "-p", "no:cacheprovider", "--noconftest", f"--rootdir={root}", *sys.argv[1:]]
        return pytest.main([*options, str(Path(np.fft.__file__).parent / "tests")], plugins=[OurChoices()])


if __name__ == "__main__":
    sys.exit(main())
