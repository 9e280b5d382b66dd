import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal

from feature_env.compiling import aligned_zeros
from feature_env.rewards.lanes import (
    LANES,
    broadcast,
    exp,
    if_less,
    lane_numbers,
    load,
    padded,
    prefetch,
    splat,
    sqrt,
    store,
    total,
    totals,
)

vectors = arrays(np.float32, LANES, elements=st.floats(-40, 40, width=32, allow_subnormal=False))


@njit
def every_operation(first, second, out):
    prefetch(first, 1 << 30)  # far outside the array, which is harmless
    a, b = load(first, 0), load(second, 0)
    results = (
        a + b,
        2 - a,
        a * b,
        a / (b * b + 1),
        sqrt(a * a + 1),
        exp(a),
        if_less(a, b, a, 7),
        broadcast(second, 3),
        lane_numbers(),
        splat(total(a)),
        totals((a, b, splat(1))),
    )
    for i in range(len(results)):
        store(out, i * LANES, results[i])


@given(vectors, vectors)
def test_operations_match_numpy(a, b):
    out = np.empty((11, LANES), np.float32)
    every_operation(a, b, out)
    arithmetic = [a + b, 2 - a, a * b, a / (b * b + 1), np.sqrt(a * a + 1), np.exp(a)]
    assert_allclose(out[:6], arithmetic, rtol=1e-5, atol=1e-30)
    assert_array_equal(out[6:9], [np.where(a < b, a, 7), [b[3]] * LANES, np.arange(LANES)])
    assert_allclose(out[9], a.sum(), atol=1e-3)
    assert_allclose(out[10], [a.sum(), b.sum(), LANES] + [0] * 13, atol=1e-3)


def test_exp_stays_finite_and_positive():
    extremes, out = np.resize(np.float32([-1e9, 1e9]), LANES), np.empty((11, LANES), np.float32)
    every_operation(extremes, extremes, out)
    assert out[5, :2].tolist() == [2.0**-60, 2.0**60]


@given(st.integers(1, 500))
def test_arrays_start_at_a_cache_line_and_pad_to_vectors(size):
    zeros = aligned_zeros(size)
    assert (zeros.ctypes.data % 64, len(zeros), zeros.any()) == (0, size, False)
    assert padded(size) == LANES * np.ceil(size / LANES)
