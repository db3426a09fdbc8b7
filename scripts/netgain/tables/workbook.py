"""Workbooks: reading their sheets, and writing ones whose bytes depend on the content alone."""

import io
import math
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from netgain.errors import InputError, listing
from netgain.limits import MAX_SHEET_CELLS
from netgain.tables import xlsx

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_MERGED = "the cell is merged with others. Unmerge them and fill in each."


@dataclass(frozen=True)
class Sheet:
    """Cells from A1 on, hidden rows included.

    Attributes
    ----------
    faults
        Cells that look empty and are not, by row (from 1) and column (from 0), each with what to do.
    date1904
        Whether serial day numbers count from 1904, as in workbooks from old Macs.
    """

    name: str
    rows: list[list[Any]]
    faults: dict[tuple[int, int], str]
    date1904: bool


def read_sheets(path: Path, name: str | None) -> list[Sheet]:
    """The named sheet, or else every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_path(path)
        known = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in known if s.name == name or (not name and s.visible == SheetVisibleEnum.Visible)]
        sheets = [_sheet(book, path, title) for title in names]
    except (CalamineError, *xlsx.DAMAGED):
        raise InputError(
            f"{path.name} cannot be opened as a workbook. Remove its password, or save it again as .xlsx."
        ) from None
    if not sheets:
        wanted = f"sheet {name!r}" if name else "visible sheet"
        raise InputError(f"{path.name} has no {wanted}. Its sheets are {listing(repr(s.name) for s in known)}.")
    return sheets


def _sheet(book: Any, path: Path, name: str) -> Sheet:
    survey = xlsx.survey(path, name)
    # The reader lays out the whole rectangle, however little of it is filled.
    if survey.last_row * xlsx.column_number(survey.last_column) > MAX_SHEET_CELLS:
        raise InputError(
            f"{path.name}, sheet {name!r} has values as far as row {survey.last_row:,} and column "
            f"{survey.last_column}; the limit is {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    merged = {
        (bottom + 1, column): _MERGED
        for (_, left), (bottom, right) in sheet.merged_cell_ranges or []
        for column in range(left, right + 1)
    }
    return Sheet(name, sheet.to_python(skip_empty_area=False), merged | survey.faults, survey.date1904)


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
