"""What the fast reader does not tell about a sheet of an .xlsx file, found by searching its XML."""

import re
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from netgain.errors import InputError

DAMAGED = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError)
MERGED = "the cell is merged with others. Unmerge them and fill in each."
UNCALCULATED = "the formula has no stored value. Open the workbook in a spreadsheet program and save it."
_INDEX = "xl/workbook.xml"
_FILLED = rb'"[^>/]*>(?!\s*</)'  # from the end of a cell's address: not a cell that has only a format


@dataclass(frozen=True)
class SheetSurvey:
    """How far the values reach (to column Z at least), and the `faults`, `hidden` and `date1904` of a `Sheet`."""

    last_row: int = 0
    last_column: int = 26
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden: frozenset[int] = frozenset()
    date1904: bool = False


def column_number(letters: str) -> int:
    """A is 1.

    >>> column_number("XFD")
    16384
    """
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)


def column_letters(number: int) -> str:
    """The inverse of `column_number`."""
    higher, last = divmod(number - 1, 26)
    return (column_letters(higher) if higher else "") + chr(ord("A") + last)


def survey(path: Path, sheet: str) -> SheetSurvey:
    """Of another format than .xlsx nothing is known."""
    if not zipfile.is_zipfile(path):
        return SheetSurvey()
    with zipfile.ZipFile(path) as archive:
        if _INDEX not in archive.namelist():
            return SheetSurvey()
        index = ElementTree.fromstring(archive.read(_INDEX))
        xml = archive.read(_part(archive, index, sheet))
    last = re.match(rb'(?s).* r="[A-Z]+(\d+)' + _FILLED, xml)
    columns = {letters.decode() for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+' + _FILLED, xml))}
    faults = _without_values(xml, f"{path.name}, sheet {sheet!r}")
    if any(node.get("fullCalcOnLoad") in ("1", "true") for node in index):
        faults |= _placeholders(xml)
    hidden = re.findall(rb'row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"', xml) if b'hidden="' in xml else []
    return SheetSurvey(
        last_row=int(last[1]) if last else 0,
        last_column=max(map(column_number, columns), default=26),
        faults=faults,
        hidden=frozenset(map(int, hidden)),
        date1904=any(node.get("date1904") in ("1", "true") for node in index),
    )


def _part(archive: zipfile.ZipFile, index: ElementTree.Element, sheet: str) -> str:
    """The archive's member that holds the sheet."""
    entry = {node.get("name"): node for node in index.iterfind("{*}sheets/{*}sheet")}[sheet]
    attributes = {key.rpartition("}")[2]: value for key, value in entry.items()}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[attributes["id"]]
    members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    return members[(target[1:] if target.startswith("/") else f"xl/{target}").lower()]


def _without_values(xml: bytes, place: str) -> dict[tuple[int, int], str]:
    """Formulas with no stored value, which the fast reader shows as empty."""
    cells = re.search(rb"<(\w+:|)sheetData\b", xml)
    if not cells:
        return {}
    prefix = cells[1]
    faults = {}
    no_value = rb"(?!\s*<%bv\b[^>/]*>[^<])" % prefix
    for suspect in (rb"</%bf>%b" % (prefix, no_value), rb"<%bf\b[^>]*/>%b" % (prefix, no_value)):
        for match in re.compile(suspect).finditer(xml, cells.end(), xml.rfind(b"sheetData")):
            start = xml.rfind(b"<%bc" % prefix, 0, match.start())
            tag = xml[start : xml.find(b">", start)].decode()
            if re.search(r' t="(str|inlineStr)"', tag):  # a formula whose value is empty text
                continue
            if not (address := re.search(r' r="([A-Z]+)(\d+)"', tag)):
                raise InputError(f"{place} has formulas without a value. Open it in a spreadsheet program and save it.")
            faults[int(address[2]), column_number(address[1]) - 1] = UNCALCULATED
    return faults


def _placeholders(xml: bytes) -> dict[tuple[int, int], str]:
    """In a workbook that asks to be calculated on opening, the formulas of each column in which all store 0."""
    if b"f>" not in xml:
        return {}
    formula = rb' r="([A-Z]+)(\d+)"[^>]*>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*<(?:\w+:)?v>([^<]*)<'
    formulas = re.findall(formula, xml)
    calculated = {letters for letters, _, value in formulas if value != b"0"}
    return {
        (int(row), column_number(letters.decode()) - 1): UNCALCULATED
        for letters, row, _ in formulas
        if letters not in calculated
    }
