import os
import subprocess
import sys
from pathlib import Path

import pytest
import scipy.fft
from helpers import assert_close, random

EXAMPLES = Path(__file__).parent.parent / "examples"
da = pytest.importorskip("dask.array")
pytest.importorskip("distributed")


def plans_here():
    import brimstone

    return os.getpid(), len(brimstone.plan_cache)


def test_two_worker_processes_share_a_batch(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from dask_batches import local_client, spectra_of

    images = random((32, 12, 20), "f4")
    with local_client() as client:
        spectra = spectra_of(da.from_array(images, chunks=(2, 6, 20))).compute()
        plans = dict(client.run(plans_here).values())
    assert_close(spectra, scipy.fft.rfft2(images))
    assert len(plans.keys() - {os.getpid()}) == 2
    assert all(plans.values())


def test_the_example_finds_its_planted_wave():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "dask_batches.py"], text=True)
    assert printed == "the strongest bin is (0, 9)\n"
