"""Tables as an .xlsx file whose bytes depend on the content alone."""

import io
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import pandas as pd
from xlsxwriter import Workbook

_COLUMN_WIDTH = 18


def frame_rows(frame: pd.DataFrame) -> list[list[object]]:
    """A header and rows of what a workbook can hold: no NaN and no infinity."""
    return [list(frame.columns), *(list(map(_holdable, row)) for row in frame.to_numpy(dtype=object).tolist())]


def _holdable(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return None if value is pd.NA or value is pd.NaT else value


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """An .xlsx file of the given rows, the first of each sheet being its header. Text is never a formula."""
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        book.set_properties({"author": "netgain", "created": datetime(2000, 1, 1)})
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            widest = 1
            for row, values in enumerate(rows):
                widest = max(widest, len(values))
                for column, value in enumerate(values):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)
                    else:
                        sheet.write(row, column, bool(value) if pd.api.types.is_bool(value) else value)
            sheet.set_column(0, widest - 1, _COLUMN_WIDTH)
    return out.getvalue()
