"""Reading the sheets of a workbook."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netgain.errors import InputError, listing
from netgain.limits import MAX_SHEET_CELLS
from netgain.tables import cells, ods, xlsx

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True)
class Sheet:
    """Cells from A1 on, hidden rows included.

    Attributes
    ----------
    faults
        Cells that look empty and are not, by row (from 1) and column (from 0), each with what to do.
    hidden
        The rows that are hidden or filtered out, as far as the format tells.
    date1904
        Whether serial day numbers count from 1904, as in workbooks from old Macs.
    """

    name: str
    rows: list[list[Any]]
    faults: dict[tuple[int, int], str]
    hidden: frozenset[int]
    date1904: bool


def read_sheets(path: Path, name: str | None) -> list[Sheet]:
    """The named sheet, or else every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file:  # given a path, the reader would trust its suffix
            book = CalamineWorkbook.from_filelike(file)
        known = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in known if s.name == name or (not name and s.visible == SheetVisibleEnum.Visible)]
        sheets = [_sheet(book, path, title) for title in names]
    except PasswordError:
        raise InputError(f"{path.name} has a password. Remove it, or save the table as CSV.") from None
    except (CalamineError, *xlsx.DAMAGED):
        raise InputError(f"{path.name} cannot be opened as a workbook: {_what_it_is(path)}.") from None
    if not sheets:
        wanted = f"sheet {name!r}" if name else "visible sheet"
        raise InputError(f"{path.name} has no {wanted}. Its sheets are {listing(repr(s.name) for s in known)}.")
    return sheets


def _what_it_is(path: Path) -> str:
    """Hospital systems often give text or a web page a workbook's name."""
    with path.open("rb") as file:
        start = file.read(200)
    if start.startswith((b"PK", b"\xd0\xcf")) or not start:
        return "it is damaged, or has a password. Save it again as .xlsx"
    if start.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t\0").startswith((b"<", b"MIME")):
        return "it is a web page (HTML or XML). Open it in a spreadsheet program, and save it as .xlsx"
    return "it seems to be plain text. Rename it to end in .csv"


def _sheet(book: Any, path: Path, name: str) -> Sheet:
    from python_calamine import CellError

    is_ods = ods.is_ods(path)
    survey = ods.survey(path, name) if is_ods else xlsx.survey(path, name)
    # The reader lays out the whole rectangle, however little of it is filled.
    if survey.last_row * survey.last_column > MAX_SHEET_CELLS:
        raise InputError(
            f"{path.name}, sheet {name!r} has values as far as row {survey.last_row:,} and column "
            f"{xlsx.column_letters(survey.last_column)}; the limit is {MAX_SHEET_CELLS:,} cells. "
            "Delete stray cells, or save it as CSV."
        )
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    merged = {
        (bottom + 1, column): xlsx.MERGED
        for (_, left), (bottom, right) in ([] if is_ods else sheet.merged_cell_ranges)
        for column in range(left, right + 1)
    }
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in rows:
        if CellError in map(type, row):
            row[:] = [_error_text(cell.value) if isinstance(cell, CellError) else cell for cell in row]
    return Sheet(name, rows, merged | survey.faults, survey.hidden, survey.date1904)


def _error_text(value: str) -> str:
    """An error cell as a CSV file would hold it, so that one rule refuses both."""
    return value if value in cells.SPREADSHEET_ERRORS else "#ERROR!"
