import numpy as np
import pytest
from helpers import random

import brimstone


@pytest.mark.parametrize(("dtype", "alpha"), [("f4", 2), ("f8", -0.5), ("c8", np.float32(4)), ("c16", 2j)])
@pytest.mark.parametrize("view", [np.s_[...], np.s_[::-1, 1::2, ::3], np.s_[:, 2], np.s_[0, 0, 0, ...], np.s_[:0]])
def test_exactly_the_view_is_scaled(dtype, alpha, view):
    x = random((4, 6, 10), dtype)
    expected = x.copy()
    expected[view] *= alpha
    target = x[view].T
    assert brimstone.scale(target, alpha) is target
    np.testing.assert_array_equal(x, expected)


def test_a_real_factor_scales_each_part_on_its_own():
    assert brimstone.scale(np.array([complex(np.inf, 1)]), 2)[0] == complex(np.inf, 2)


@pytest.mark.parametrize(
    ("x", "alpha", "error", "words"),
    [
        (np.ones(3), 1j, TypeError, "x is real"),
        (np.ones(3), "2", TypeError, "number"),
        (np.ones(3, int), 2, TypeError, "int64"),
        ([1.0], 2, TypeError, "array"),
        (np.broadcast_to(1.0, 3), 2, ValueError, "read-only"),
        (np.lib.stride_tricks.as_strided(np.ones(4), (3, 2), (8, 8)), 2, ValueError, "overlap"),
    ],
)
def test_bad_arguments_change_nothing(x, alpha, error, words):
    with pytest.raises(error, match=words):
        brimstone.scale(x, alpha)
    assert np.all(np.equal(x, 1))
