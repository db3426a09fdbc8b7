import csv
import io
import zipfile
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from netgain.tables import writer
from netgain.tables.workbook_writer import frame_rows, workbook_bytes
from netgain.tables.writer import read_result, table_bytes


def test_numbers_have_ten_digits_and_only_text_gets_an_apostrophe():
    frame = pd.DataFrame({"=a": ["=1+1", "-x", "None"], "b": [-1 / 3, np.nan, -0.0], "c": pd.array([1, None, 3])})
    assert table_bytes(frame) == b"'=a,b,c\n'=1+1,-0.3333333333,1\n'-x,,\nNone,0,3\n"


@given(st.lists(st.text("=+-@'\"\t\r\n,NA07é", min_size=1), min_size=1, max_size=5))
def test_any_text_comes_back_as_it_was(labels):
    written = table_bytes(pd.DataFrame({"label": labels, "n": 1}))
    assert read_result(io.BytesIO(written), text=["label"])["label"].tolist() == labels


@given(st.lists(st.lists(st.text('"\r\n, a7é'), min_size=2, max_size=2), max_size=4), st.integers(1, 2))
def test_cells_are_quoted_as_the_csv_module_quotes_them(rows, width):
    rows = [["a,b", "c"][:width], *(row[:width] for row in rows if not any(cell.startswith("\r") for cell in row))]
    lines = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    expected = "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()
    for dtype in (object, "str"):
        assert table_bytes(pd.DataFrame(rows[1:], columns=rows[0], dtype=dtype)) == expected


def test_a_long_table_is_the_same_when_written_in_parts(monkeypatch):
    frame = pd.DataFrame({"id": ["a", None, "b", "=c", "a"], "x": [0.5, 1, np.nan, 1, 2], "yes": True})
    whole = table_bytes(frame)
    monkeypatch.setattr(writer, "_CELLS_AT_ONCE", 6)
    assert table_bytes(frame) == whole == b"id,x,yes\na,0.5,True\n,1,True\nb,,True\n'=c,1,True\na,2,True\n"


def test_a_workbook_keeps_text_as_text_and_has_no_clock_in_it():
    sheets = {"s": frame_rows(pd.DataFrame({"label": ["=1+1", "#N/A"], "x": [np.inf, np.nan]}))}
    sheet = load_workbook(io.BytesIO(workbook_bytes(sheets)))["s"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [("=1+1", "s"), ("#N/A", "s")]
    assert {part.date_time[0] for part in zipfile.ZipFile(io.BytesIO(workbook_bytes(sheets))).infolist()} == {1980}
    assert load_workbook(io.BytesIO(workbook_bytes(sheets))).properties.modified.year == 2000


def test_two_readers_find_every_kind_of_cell_in_a_workbook():
    row = [" <a> & b ", 0.1234567891, np.float64(1e-300), np.int64(7), True, np.False_, datetime(2020, 2, 29, 6)]
    row += ["past column Z"] * 30
    content = workbook_bytes({"first": [], "a & b": [[None, "_x0041_", "{=1+1}", "<r><t>x</t></r>"], row]})
    assert [cell.value for cell in load_workbook(io.BytesIO(content))["a & b"][2]] == row
    found = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name("a & b").to_python()
    assert (found[0][:4], found[1]) == (["", "_x0041_", "{=1+1}", "<r><t>x</t></r>"], row)


def test_a_short_table_writes_each_cell_as_a_long_one_does():
    short = pd.DataFrame(
        {
            "number": [-0.0, np.nan, 1 / 3],
            "count": pd.array([-2, None, 7], dtype="Int64"),
            "flag": [True, False, True],
            "text": ["=a", None, "b,c"],
            "level": pd.Categorical(["x", None, "-y"]),
            "day": pd.to_datetime(["2020-01-02", None, "2020-01-03"]),
        }
    )
    assert table_bytes(pd.concat([short] * 100)).startswith(table_bytes(short))
