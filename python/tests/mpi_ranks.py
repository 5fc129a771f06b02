"""The tests of brimstone.mpi, which every rank runs: mpirun python -m mpi4py mpi_ranks.py [cupy]."""

import importlib
import sys

import numpy as np
import pytest
import scipy.fft
from mpi4py import MPI

from brimstone.mpi import Plan

xp = importlib.import_module(sys.argv[1] if sys.argv[1:] else "numpy")
DEVICE = "cpu" if xp is np else "cuda"
RANK, RANKS = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
LAST = RANKS - 1


def noise(shape, dtype):
    real, imaginary = np.random.default_rng(1).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_holds(part, whole, box):
    assert isinstance(part, xp.ndarray) and part.dtype == whole.dtype and part.shape == whole[box].shape
    error = np.linalg.norm((part if xp is np else part.get()) - whole[box]) / np.linalg.norm(whole)
    assert error <= 10 * np.finfo(whole.dtype).eps


def test_functions_match_scipy_and_come_back():
    for function, shape, dtype, split, options in [
        ("fftn", (9, 10, 11), np.complex64, None, {}),
        ("ifft2", (3, 5, 14), np.complex128, "pencils", {"norm": "forward"}),
        ("rfftn", (12, 7, 9), np.float64, "pencils", {"norm": "ortho"}),
        ("rfftn", (6, 8, 5), np.float32, None, {"axes": (0, 1)}),
        ("ihfftn", (2, 10), np.float32, "slabs", {}),
        ("dctn", (8, 9, 7), np.float64, None, {"type": 3, "norm": "ortho"}),
        ("idstn", (11, 6), np.float32, None, {"type": 1}),
    ]:
        x = noise(shape, dtype)
        plan = Plan(function, shape, dtype, split=split, device=DEVICE, **options)
        spectrum = plan(xp.asarray(x[plan.in_box]))
        assert_holds(spectrum, getattr(scipy.fft, function)(x, **options), plan.out_box)
        assert_holds(plan.inverse()(spectrum), x, plan.in_box)


def test_boxes_are_the_callers_own():
    x = noise((4 * RANKS, 6, 5), np.complex128)
    rows = np.s_[4 * RANK : 4 * RANK + 4]
    gather = Plan("fftn", x.shape, in_box=rows, out_box=() if RANK == LAST else np.s_[:0], axes=(), device=DEVICE)
    assert_holds(gather(xp.asarray(x[rows])), x, gather.out_box)
    assert gather.out_shape == (x.shape if RANK == LAST else (0, 6, 5))

    plan = Plan("fftn", x.shape, in_box=rows, out_box=rows, device=DEVICE, in_place=True)
    mine = xp.array(x[rows])
    assert plan(mine) is mine
    assert_holds(mine, scipy.fft.fftn(x), rows)
    assert plan.counts.reshapes == (2 if RANKS > 1 else 0) and f"over {RANKS} rank" in str(plan)


def test_input_of_any_layout_is_left_alone_unless_it_is_out():
    x = noise((3 * RANKS, 8), np.complex128)
    plan = Plan("fft2", x.shape, out_box=np.s_[3 * RANK : 3 * RANK + 3], device=DEVICE)
    columns = xp.asfortranarray(xp.asarray(x.real[plan.in_box]))
    assert_holds(plan(columns), scipy.fft.fft2(x.real), plan.out_box)
    assert_holds(columns, x.real, plan.in_box)
    mine = xp.array(x[plan.in_box])
    assert plan(mine, out=mine) is mine
    assert_holds(mine, scipy.fft.fft2(x), plan.out_box)


def test_a_part_of_the_ranks_may_plan():
    half = MPI.COMM_WORLD.Split(RANK % 2)
    x = noise((6 + RANK % 2, 4), np.float64)
    plan = Plan("rfft2", x.shape, comm=half, device=DEVICE)
    assert_holds(plan(xp.asarray(x[plan.in_box])), scipy.fft.rfft2(x), plan.out_box)


def test_one_ranks_error_is_raised_on_all():
    for flaw, words in [
        ({"function": "fast"}, "function is 'fast'"),
        ({"norm": "none"}, "Invalid norm"),
        ({"in_box": np.s_[::2]}, "in_box is"),
        ({"in_box": np.s_[2 * LAST :, 1:]}, "the input boxes leave a gap"),
        ({"device": "abacus"}, ".*abacus"),
    ]:
        with pytest.raises(ValueError, match=f"^rank {LAST}: {words}"):
            Plan(**{"function": "rfftn", "shape": (2 * RANKS, 8), **(flaw if RANK == LAST else {})})

    plan = Plan("rfftn", (2 * RANKS, 8), device=DEVICE)
    x = xp.ones(plan.in_shape)
    with pytest.raises(ValueError, match=f"^rank {LAST}: x has shape"):
        plan(x[1:] if RANK == LAST else x)
    with pytest.raises(TypeError, match=f"^rank {LAST}: x must be a real"):
        plan(x * 1j if RANK == LAST else x)
    with pytest.raises(ValueError, match=f"^rank {LAST}: out must be a packed"):
        plan(x, out=xp.empty(plan.out_shape, np.complex64) if RANK == LAST else None)
    assert_holds(plan(x), scipy.fft.rfftn(np.ones((2 * RANKS, 8))), plan.out_box)


# Not under pytest, which would go on after a failure and leave the other ranks waiting.
for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()
