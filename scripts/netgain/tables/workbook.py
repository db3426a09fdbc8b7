"""Workbooks: reading their sheets, and writing ones whose bytes depend on the content alone."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from netgain.errors import InputError, listing

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

# An error cell, or a formula with no stored value; the fast reader shows both as empty.
_SUSPECT = re.compile(rb' t="e"|(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^>]*/>)(?!\s*<(?:\w+:)?v>[^<])')


@dataclass(frozen=True)
class Sheet:
    """Cells from A1 on, hidden rows included, and the merged ranges (zero-based corners)."""

    name: str
    rows: list[list[Any]]
    merged: list[tuple[tuple[int, int], tuple[int, int]]]


def read_sheets(path: Path, name: str | None) -> list[Sheet]:
    """The named sheet, or else every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_path(path)
        known = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in known if s.name == name or (not name and s.visible == SheetVisibleEnum.Visible)]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=True) for title in names]
    except CalamineError:
        raise InputError(
            f"{path.name} cannot be opened as a workbook. Remove its password, or save it again as .xlsx."
        ) from None
    if not sheets:
        wanted = f"sheet {name!r}" if name else "visible sheet"
        raise InputError(f"{path.name} has no {wanted}. Its sheets are {listing(repr(s.name) for s in known)}.")
    return [Sheet(s.name, s.to_python(skip_empty_area=False), s.merged_cell_ranges or []) for s in sheets]


def _parts(path: Path, pattern: str) -> Iterable[bytes]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from (archive.read(name) for name in archive.namelist() if re.fullmatch(pattern, name))


def uses_1904_dates(path: Path) -> bool:
    """Whether serial day numbers count from 1904, as in workbooks from old Macs."""
    return any(re.search(rb'date1904="(1|true)"', part) for part in _parts(path, r"xl/workbook\.xml"))


def unreadable_cells(path: Path, sheet: Sheet) -> dict[tuple[int, int], str]:
    """Cells that look empty and are not, by row (from 1) and column (from 0), each with what to do."""
    faults = {
        (bottom + 1, column): "the cell is merged with others. Unmerge them and fill in each."
        for (_, left), (bottom, right) in sheet.merged
        for column in range(left, right + 1)
    }
    if not any(_SUSPECT.search(part) for part in _parts(path, r"xl/worksheets/[^/]+\.xml")):
        return faults
    from openpyxl import load_workbook

    views = [load_workbook(path, read_only=True, data_only=stored) for stored in (False, True)]
    for view in views:
        view[sheet.name].reset_dimensions()
    for written_row, stored_row in zip(*(view[sheet.name].iter_rows() for view in views), strict=True):
        for written, stored in zip(written_row, stored_row, strict=True):
            if stored.data_type == "e":
                faults[stored.row, stored.column - 1] = "the cell holds a spreadsheet error. Mend or empty it."
            elif written.data_type == "f" and stored.value is None and stored.data_type != "str":
                faults[written.row, written.column - 1] = (
                    "the formula has no stored value. Open the workbook in a spreadsheet program and save it."
                )
    for view in views:
        view.close()
    return faults


def frame_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """A header and rows of what a workbook can hold: no NaN and no infinity."""
    cells = frame.astype(object).replace([math.inf, -math.inf], ["inf", "-inf"])
    return [list(cells.columns), *cells.where(cells.notna(), None).to_numpy().tolist()]


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[Any]]]) -> bytes:
    """An .xlsx file of the given rows, the first of each sheet being its header. Text is never a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.writer.excel import ExcelWriter

    def text(sheet: Any, value: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"
        return cell

    book = Workbook(write_only=True)
    book.properties.creator = "netgain"
    book.properties.created = book.properties.modified = datetime(2000, 1, 1)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.sheet_format.defaultColWidth = 18
        for row in rows:
            sheet.append([text(sheet, value) if isinstance(value, str) else value for value in row])
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(dated, "w")).save()
    with zipfile.ZipFile(dated) as old, zipfile.ZipFile(undated, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()
