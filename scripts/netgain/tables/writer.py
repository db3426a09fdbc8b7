"""Result tables as CSV: the same bytes for the same numbers, and text that no spreadsheet will run."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _protect(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: object) -> str:
    if isinstance(value, (float, np.floating)):
        return "" if value != value else f"{value + 0.0:.10g}"
    if isinstance(value, str):
        return _protect(value)
    return "" if value is None or value is pd.NA else str(value)


def _cells(column: pd.Series) -> list[str]:
    """Each distinct value is formatted once, except among mixed objects, where 1 and True would pass as one."""
    if column.dtype == object:
        return list(map(_cell, column))
    codes, distinct = pd.factorize(column)
    return np.array([*map(_cell, distinct.tolist()), ""], dtype=object)[codes].tolist()


def table_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with LF, 10 significant digits, `True` and `False`, and empty cells for what is missing.

    Text that starts with =, +, -, @, a tab or a carriage return gets a leading apostrophe; numbers never do.
    """
    out = io.StringIO()
    # With CRLF as its terminator the csv module quotes cells that hold either character.
    writer = csv.writer(_LineFeeds(out))
    writer.writerow(_protect(str(name)) for name in frame.columns)
    writer.writerows(zip(*(_cells(column) for _, column in frame.items()), strict=True))
    return out.getvalue().encode()


class _LineFeeds:
    def __init__(self, out: io.StringIO) -> None:
        self._out = out

    def write(self, line: str) -> int:
        return self._out.write(line[:-2] + "\n")


def read_result(path: str | Path, *, text: Collection[str] = ()) -> pd.DataFrame:
    """Read back a table of ours. Only an empty cell is missing; columns in `text` stay text, as 007 must."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dict.fromkeys(text, "str"), low_memory=False)
    for name in frame.columns[frame.dtypes == "str"]:
        frame[name] = frame[name].map(_restore, na_action="ignore").astype("str")
    return frame.rename(columns=_restore)
