import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from netgain.core.named_arrays import NamedArrays, complete_rows, is_numeric


@pytest.fixture
def frame():
    columns = {
        "float": [1.5, np.nan, 3.0, 1.5],
        "whole": [1, 2, 3, 4],
        "flag": [True, False, True, True],
        "nullable": pd.array([1, 2, None, 4], dtype="Int64"),
        "text": ["b", "a", "b", None],
        "objects": pd.Series(["b", "a", "b", "c"], dtype=object),
        "category": pd.Categorical([2, 1, 2, 1], categories=[2, 1, 0]),
    }
    return pd.DataFrame(columns).set_axis([7, 5, 5, 9])


def test_a_frame_comes_back_with_its_types_and_index(frame):
    assert_frame_equal(NamedArrays.of(frame).frame, frame)


def test_taking_rows_and_leaving_out_columns_is_as_in_pandas(frame):
    rows = np.array([3, 0, 0])
    taken = NamedArrays.of(frame).without(["whole"]).take(rows)
    assert_frame_equal(taken.frame, frame.drop(columns="whole").take(rows).reset_index(drop=True))


def test_rows_are_counted_without_any_column(frame):
    assert len(NamedArrays.of(frame).without(frame.columns).frame) == 4


def test_gaps_and_numbers_are_known_as_pandas_knows_them(frame):
    arrays = NamedArrays.of(frame)
    for name in frame:
        assert complete_rows(arrays, [name]).tolist() == frame[name].notna().tolist()
        assert is_numeric(arrays[name]) == pd.api.types.is_numeric_dtype(frame[name])
    assert complete_rows(arrays, arrays).tolist() == [True, False, False, False]


def test_the_frame_is_not_stored_beside_the_arrays(frame):
    arrays = NamedArrays.of(frame)
    size = len(pickle.dumps(arrays))
    assert_frame_equal(arrays.frame, pickle.loads(pickle.dumps(arrays)).frame)
    assert len(pickle.dumps(arrays)) == size
