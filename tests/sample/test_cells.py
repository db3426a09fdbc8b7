import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from netgain.outcomes.ordinal import Ordinal
from netgain.sample.cells import Cells, value_codes

DECIMALS = st.builds(lambda whole, unit: whole / unit, st.integers(-300_000, 300_000), st.sampled_from([1, 10, 1_000]))


@given(st.lists(DECIMALS | st.floats(), min_size=1, max_size=6), st.booleans())
def test_codes_keep_the_order_and_the_ties_of_values(values, after_many_zeros):
    values = np.array([0.0] * 600 * after_many_zeros + values * 2)
    codes, bound = value_codes(values)
    assert np.array_equal(np.unique(codes, return_inverse=True)[1], np.unique(values, return_inverse=True)[1])
    assert 0 <= codes.min() <= codes.max() < bound


@given(st.integers(0, 10_000))
def test_cells_are_the_distinct_rows_in_ascending_order(seed):
    rng = np.random.default_rng(seed)
    distinct = rng.normal(0, 50, (rng.integers(1, 40), 8))
    columns = {f"x{j}": own.round(rng.integers(-2, 6)) for j, own in enumerate(distinct.T)}
    data = pd.DataFrame(columns).sample(60, replace=True, random_state=seed)
    level = rng.integers(2, size=60)
    cells = Cells.of(data, Ordinal("y", level))
    rows, counts = np.unique(np.column_stack([level, data]), axis=0, return_counts=True)
    assert np.array_equal(np.column_stack([cells.outcome.level, cells.data]), rows)
    assert np.array_equal(cells.counts, counts)
