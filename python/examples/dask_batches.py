"""Spread a batch of images over Dask workers, each of which transforms its own share with Brimstone.

usage: dask_batches.py [SCHEDULER]     (without an address, two local worker processes are started)
"""

import sys

import dask.array as da
import numpy as np
from dask.distributed import Client

import brimstone


def spectra_of(images: da.Array) -> da.Array:
    """rfft2 of each image. Only the batch axis is cut up, so no transform spans two workers."""
    whole_images = images.rechunk({1: -1, 2: -1})
    bins = (whole_images.chunks[0], (images.shape[1],), (images.shape[2] // 2 + 1,))
    dtype = np.result_type(images.dtype, np.complex64)
    # One thread for each task, since Dask already keeps every processor busy.
    spectra: da.Array = whole_images.map_blocks(brimstone.fft.rfft2, workers=1, chunks=bins, dtype=dtype)
    return spectra


def local_client() -> Client:
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, dashboard_address=None)


def main() -> None:
    with Client(sys.argv[1]) if len(sys.argv) > 1 else local_client():
        noise = da.random.default_rng(0).standard_normal((256, 128, 128), dtype=np.float32, chunks=(32, 128, 128))
        wave = np.cos(2 * np.pi * 9 * np.arange(128, dtype=np.float32) / 128)
        power = (abs(spectra_of(noise + wave)) ** 2).mean(axis=0).compute()
    row, column = np.unravel_index(power.argmax(), power.shape)
    print(f"the strongest bin is ({row}, {column})")


if __name__ == "__main__":
    main()
