"""What the fast reader does not tell about a sheet of an .ods file."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from netgain.limits import MAX_COLUMNS, MAX_ROWS
from netgain.tables.xlsx import MERGED, UNCALCULATED, SheetSurvey

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ERROR = "the value is a spreadsheet error. Mend or empty it."


def is_ods(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _CONTENT in archive.namelist()


def survey(path: Path, sheet: str) -> SheetSurvey:
    """How far the sheet's values reach, its hidden rows, and its merged, uncalculated and error cells."""
    last_row = 0
    last_column = 0
    faults: dict[tuple[int, int], str] = {}
    hidden: set[int] = set()
    top = 1
    for row in _rows(path, sheet):
        # Equal neighbours are stored once with their number, up to a million for the empty rest of a sheet.
        height = int(row.get(f"{_TABLE}number-rows-repeated", 1))
        left = 0
        for cell in row:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if _VALUE_TYPE in cell.attrib:
                last_row = top + height - 1
                last_column = max(last_column, left + width)
            if fault := _fault(cell):
                faults |= {(top, column): fault for column in range(left, min(left + width, MAX_COLUMNS))}
            left += width
        if last_row >= top and row.get(f"{_TABLE}visibility") in ("collapse", "filter"):
            hidden.update(range(top, top + min(height, MAX_ROWS)))
        top += height
    return SheetSurvey(last_row, last_column, faults, frozenset(hidden))


def _rows(path: Path, sheet: str) -> Iterator[ElementTree.Element]:
    current = None
    with zipfile.ZipFile(path) as archive, archive.open(_CONTENT) as content:
        for event, node in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and node.tag == f"{_TABLE}table":
                current = node.get(f"{_TABLE}name")
            elif event == "end" and node.tag == f"{_TABLE}table-row":
                if current == sheet:
                    yield node
                node.clear()


def _fault(cell: ElementTree.Element) -> str | None:
    if cell.tag == f"{_TABLE}covered-table-cell":
        return MERGED
    if cell.get(_CALC_TYPE) == "error":
        return _ERROR
    return (
        UNCALCULATED if f"{_TABLE}formula" in cell.attrib and _VALUE_TYPE not in cell.attrib and not len(cell) else None
    )
