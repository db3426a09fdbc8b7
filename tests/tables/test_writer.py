import io
from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from netgain.tables.disclosure import cells_to_hide, is_small, safe_thresholds
from netgain.tables.workbook import frame_rows, workbook_bytes
from netgain.tables.writer import read_result, table_bytes

counts = st.lists(st.integers(0, 12), min_size=1, max_size=12)


def test_numbers_have_ten_digits_and_only_text_gets_an_apostrophe():
    frame = pd.DataFrame({"=a": ["=1+1", "-x", "None"], "b": [-1 / 3, np.nan, -0.0], "c": pd.array([1, None, 3])})
    assert table_bytes(frame) == b"'=a,b,c\n'=1+1,-0.3333333333,1\n'-x,,\nNone,0,3\n"


@given(st.lists(st.text("=+-@'\"\t\r\n,NA07é", min_size=1), min_size=1, max_size=5))
def test_any_text_comes_back_as_it_was(labels):
    written = table_bytes(pd.DataFrame({"label": labels, "n": 1}))
    assert read_result(io.BytesIO(written), text=["label"])["label"].tolist() == labels


def test_a_workbook_keeps_text_as_text_and_has_no_clock_in_it():
    sheets = {"s": frame_rows(pd.DataFrame({"label": ["=1+1", "#N/A"], "x": [np.inf, np.nan]}))}
    sheet = load_workbook(io.BytesIO(workbook_bytes(sheets)))["s"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [("=1+1", "s"), ("#N/A", "s")]
    assert load_workbook(io.BytesIO(workbook_bytes(sheets))).properties.modified.year == 2000


@given(counts)
def test_a_total_never_gives_a_small_cell_away(cells):
    cells = np.array([*cells, 40])
    hidden = cells_to_hide(cells, 5)
    assert hidden[is_small(cells, 5)].all()
    assert hidden.sum() != 1
    assert not (hidden.any() and is_small(cells[hidden], 5).all() and set(cells[hidden]) in ({1}, {4}))
    assert not cells_to_hide(cells, 1).any()


@given(counts)
def test_no_step_of_a_curve_is_small(steps):
    flagged = np.cumsum(steps)[::-1]
    shown = flagged[safe_thresholds(flagged, flagged[0] + 9, 5)]
    assert not any(0 < a - b < 5 for a, b in pairwise([flagged[0] + 9, *shown, 0]))


def test_thresholds_too_near_a_named_one_make_way_for_it():
    shown = safe_thresholds([90, 52, 50, 50, 48, 20], 100, 5, [False, False, True, False, False, False])
    assert shown.tolist() == [True, False, True, True, False, True]
