import itertools

import numpy as np
import pytest
import scipy.fft
from helpers import assert_close, random, run_program

import brimstone


def frames_of(samples, n, hop):
    return np.lib.stride_tricks.sliding_window_view(samples, n)[::hop]


def rows_of(blocks):
    return np.concatenate([block.rows for block in blocks])


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_frames_span_chunks_and_come_out_in_order(dtype):
    samples = random(5000, dtype)
    window = np.hanning(64)
    chunks = np.split(samples, [1, 1, 70, 3000])
    blocks = list(brimstone.pipeline(chunks, 64, hop=24, window=window, block_frames=4))

    transform = scipy.fft.fft if samples.dtype.kind == "c" else scipy.fft.rfft
    assert_close(rows_of(blocks), transform((frames_of(samples, 64, 24) * window).astype(dtype)))
    for block, following in itertools.pairwise(blocks):
        assert following.first_sample == block.first_sample + 24 * block.frames


def test_integer_pairs_become_a_centred_mean_power():
    pairs = np.random.default_rng(1).integers(0, 256, (32 * 10, 2), np.uint8)
    blocks = brimstone.pipeline(
        pairs, 32, iq=True, zero=127.5, scale=0.5, output="power", centered=True, fold="mean", fold_frames=5
    )
    spectra = 0.5 * scipy.fft.fft(((pairs - 127.5) @ [1, 1j]).reshape(2, 5, 32))
    assert_close(rows_of(blocks), scipy.fft.fftshift(abs(spectra) ** 2, -1).mean(axis=1).astype("f4"))


def test_a_chunk_may_end_within_a_pair():
    numbers = np.arange(101, dtype=">i2")

    def through_one_buffer():
        buffer = np.empty_like(numbers)
        for chunk in np.split(numbers, [1, 1, 2, 9, 20, 21]):
            buffer[: len(chunk)] = chunk
            yield buffer[: len(chunk)]

    expected = scipy.fft.fft((numbers[:96].reshape(6, 8, 2) @ [1, 1j]).astype("c8"))
    assert_close(rows_of(brimstone.pipeline(through_one_buffer(), 8, iq=True)), expected)


def test_the_default_device_says_why_it_is_not_a_gpu(monkeypatch):
    program = """
        import warnings
        brimstone._native.gpu_failure = lambda: "the driver is asleep"
        pipeline = brimstone.pipeline
        for ask in (brimstone.devices, lambda: pipeline([], 8), lambda: pipeline([], 8, device="cpu")):
            with warnings.catch_warnings(record=True) as caught:
                ask()
            print([(str(warning.message)[-6:], warning.filename) for warning in caught])
    """
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.delenv("BRIMSTONE_DEVICE", raising=False)
    assert run_program(program).splitlines() == ["[('asleep', '<string>')]"] * 2 + ["[]"]


def test_an_endless_source_is_read_only_as_results_are_taken():
    taken = itertools.count()
    source = (np.ones(256, "c8") for _ in taken)
    first = next(brimstone.pipeline(source, 256, block_frames=1))
    assert first.rows[0, 0] == 256
    assert next(taken) < 100


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("fold", [None, "max"])
def test_rows_fill_the_callers_array(pinned, fold):
    samples = random(64 * 5000, "c8")
    power = abs(scipy.fft.fft(frames_of(samples, 64, 48))) ** 2
    expected = np.maximum.reduceat(power, range(0, len(power), 100)) if fold else power
    out = np.full((len(expected) + 1, 64), np.nan, "f4")
    options = {"hop": 48, "output": "power", "fold": fold, "fold_frames": fold and 100}
    with brimstone.registered(*[samples, out] * pinned):
        blocks = list(brimstone.pipeline(np.split(samples, [5, 200_000]), 64, out=out, **options))
        with pytest.raises(ValueError, match="out"):
            list(brimstone.pipeline(samples, 64, out=out[:-2], **options))
    assert_close(out[:-1], expected)
    assert np.isnan(out[-1]).all()
    assert all(block.rows.base is out for block in blocks)
    assert np.array_equal(rows_of(blocks), out[:-1])


def test_arrays_are_unpinned_whatever_happens():
    array = np.ones(1000)
    for _ in range(2):
        with pytest.raises(ValueError, match="C-contiguous"), brimstone.registered(array, np.ones(8)[::2]):
            pass


def test_a_long_array_comes_back_in_blocks_of_bounded_size():
    blocks = brimstone.pipeline(np.ones(1 << 16, "f4"), 1024, hop=16)
    assert 0 < next(blocks).rows.nbytes <= 8 << 20


def test_too_few_samples_give_nothing():
    assert list(brimstone.pipeline([], 8)) == list(brimstone.pipeline(np.ones(7), 8)) == []


@pytest.mark.parametrize(
    ("chunks", "arguments", "error", "words"),
    [
        ([np.ones(8)], {"hop": 0}, ValueError, "hop"),
        ([np.ones(8)], {"window": [1, 2]}, ValueError, "window"),
        ([np.ones(8)], {"output": "phase"}, ValueError, "phase"),
        ([np.ones(8)], {"fold": "mean"}, ValueError, "fold"),
        ([np.ones(8)], {"device": "abacus"}, ValueError, "abacus"),
        ([np.ones(8)], {"out": np.ones((1, 5), "c8")}, TypeError, "complex128"),
        ([np.ones(8)], {"out": np.ones((1, 8), "c16")}, ValueError, r"\(rows, 5\)"),
        ([np.ones(8)], {"out": np.ones((2, 5), "c16", order="F")}, ValueError, "C-contiguous"),
        ([np.ones(8, "i8")], {}, TypeError, "int64"),
        ([np.ones(8), np.ones(8, "f4")], {}, TypeError, "the first was"),
        ([np.ones((4096, 2))], {}, ValueError, r"\(4096, 2\)"),
        (np.ones((16, 2), "c8"), {"iq": True}, ValueError, r"\(16, 2\)"),
        ([np.ones(8), np.ones((2, 16))], {"iq": True}, ValueError, r"\(2, 16\)"),
        ([np.ones(8)], {"hop": 2**70}, ValueError, "hop"),
        ([np.ones(8)], {"block_frames": 2**70}, ValueError, "block_frames"),
        ([np.ones(8)], {"fold_frames": 2**63}, ValueError, "fold_frames"),
    ],
)
def test_bad_arguments_are_named(chunks, arguments, error, words):
    with pytest.raises(error, match=words):
        list(brimstone.pipeline(chunks, 8, **arguments))
