"""Tables as an .xlsx file (ECMA-376) whose bytes depend on the content alone.

Plain cells need so little of the format that writing it here takes a tenth of the time that openpyxl does.
"""

import html
import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

import pandas as pd

from netgain.tables.xlsx import column_letters

_SCHEMAS = "http://schemas.openxmlformats.org"  # names of XML vocabularies, never fetched
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET = (
    f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    '<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData>{}</sheetData></worksheet>'
)
# Style 0 is plain, and style 1 is the built-in format of a date and time.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="2"><xf xfId="0"/><xf xfId="0" numFmtId="22" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_DAY_ZERO = datetime(1899, 12, 30)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LIKE_A_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # a spreadsheet would read _x0041_ as the letter A
_LONGEST_TEXT = 32_767


def frame_rows(frame: pd.DataFrame) -> list[list[object]]:
    """A header and rows of what a workbook can hold: no NaN and no infinity."""
    return [list(frame.columns), *(list(map(_holdable, row)) for row in frame.to_numpy(dtype=object).tolist())]


def _holdable(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return None if value is pd.NA or value is pd.NaT else value


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """An .xlsx file of the given rows, the first of each sheet being its header. Text is never a formula."""
    paths = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    kinds = dict.fromkeys(paths, "worksheet") | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPES}.{kind}+xml"/>'
        for path, kind in (kinds | {"workbook.xml": "sheet.main"}).items()
    )
    names = "".join(
        f'<sheet name="{html.escape(title)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, title in enumerate(sheets, 1)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{names}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relationships(kinds),
        "xl/styles.xml": _STYLES,
    }
    parts |= {f"xl/{path}": _sheet(rows) for path, rows in zip(paths, sheets.values(), strict=True)}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in parts.items():
            content = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}'
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _relationships(kinds: Mapping[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _sheet(rows: Iterable[Sequence[object]]) -> str:
    lines = []
    letters: list[str] = []
    for number, row in enumerate(rows, 1):
        letters += map(column_letters, range(len(letters) + 1, len(row) + 1))
        filled = ((letter, value) for letter, value in zip(letters, row, strict=False) if value is not None)
        cells = "".join(f'<c r="{letter}{number}"{_cell(value)}</c>' for letter, value in filled)
        lines.append(f'<row r="{number}">{cells}</row>')
    return _SHEET.format("".join(lines))


def _cell(value: object) -> str:
    """What follows a cell's place: its type, and then its value."""
    if isinstance(value, str):
        text = _LIKE_A_CODE.sub("_x005F_", _NOT_IN_XML.sub(" ", value[:_LONGEST_TEXT]))
        return f' t="inlineStr"><is><t xml:space="preserve">{html.escape(text, quote=False)}</t></is>'
    if pd.api.types.is_bool(value):
        return f' t="b"><v>{int(value)}</v>'
    if isinstance(value, date):
        return f' s="1"><v>{(pd.Timestamp(value) - _DAY_ZERO) / pd.Timedelta(days=1)}</v>'
    return f"><v>{value}</v>"
