import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netgain.core.arrays import sort_with_order


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), digits=st.integers(0, 18), far=st.sampled_from([0, 1e9, -1e300, np.inf, -np.inf]))
def test_long_rows_are_put_in_order_whatever_their_ties_and_outliers(seed, digits, far):
    values = np.random.default_rng(seed).normal(size=(2, 4096)).round(digits)
    values[1, 7] = far
    ascending, order = sort_with_order(values)
    np.testing.assert_array_equal(ascending, np.sort(values))
    assert np.array_equal(np.take_along_axis(values, order, axis=1), np.sort(values, axis=1))
    assert np.array_equal(np.sort(order, axis=1), np.tile(np.arange(4096), (2, 1)))


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf])
def test_equal_values_each_keep_a_place(value):
    assert sorted(sort_with_order(np.full(3000, value))[1]) == list(range(3000))
