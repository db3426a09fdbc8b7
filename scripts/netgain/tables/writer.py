"""Result tables as CSV: the same bytes for the same numbers, and text that no spreadsheet will run."""

import io
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from netgain.core.arrays import batches

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_CELLS_AT_ONCE = 1_000_000
_WORTH_MERGING = 50  # rows
_TEXT = pd.StringDtype(na_value=np.nan)  # "str", which pandas would look up anew for each column


def _protect(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _quoted(_protect(value))
    if isinstance(value, (float, np.floating)):
        return "" if value != value else f"{value + 0.0:.10g}"
    return "" if value is None or value is pd.NA or value is pd.NaT else _quoted(str(value))


def _cells(column: pd.Series) -> list[str]:
    """A long column's distinct values are formatted once each. Among mixed objects, 1 and True would pass as one."""
    if column.dtype == object or len(column) < _WORTH_MERGING:
        return list(map(_cell, column.tolist()))
    codes, distinct = pd.factorize(column)
    values = distinct.tolist()
    if column.dtype == float:
        texts = [f"{value + 0.0:.10g}" for value in values]
    elif column.dtype.kind in "iub" or (column.dtype == "str" and "".join(values).isalnum()):
        texts = list(map(str, values))
    else:
        texts = list(map(_cell, values))
    return np.array([*texts, ""], dtype=object)[codes].tolist()


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    """A row of one empty cell is written in quotes, so that it is no empty line."""
    return "".join([(line or '""') + "\n" for line in map(",".join, rows)]).encode()


def table_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with LF, 10 significant digits, `True` and `False`, and empty cells for what is missing.

    Text that starts with =, +, -, @, a tab or a carriage return gets a leading apostrophe; numbers never do.
    """
    parts = [_lines([[_cell(str(name)) for name in frame.columns]]) if frame.shape[1] else b"\n"]
    for rows in batches(len(frame), frame.shape[1], _CELLS_AT_ONCE):
        batch = frame if rows == slice(0, len(frame)) else frame.iloc[rows]
        parts.append(_lines(zip(*(_cells(column) for _, column in batch.items()), strict=True)))
    return b"".join(parts)


def read_result(path: str | Path | BinaryIO, *, text: Collection[str] = ()) -> pd.DataFrame:
    """Read back a table of ours. Only an empty cell is missing; columns in `text` stay text, as 007 must."""
    content = Path(path).read_bytes() if isinstance(path, str | Path) else path.read()
    as_text = dict.fromkeys(text, _TEXT)
    frame = pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""], dtype=as_text, low_memory=False)
    if b"'" not in content:
        return frame
    for name in frame.columns[frame.dtypes == "str"]:
        frame[name] = frame[name].map(_restore, na_action="ignore").astype("str")
    return frame.rename(columns=_restore)
