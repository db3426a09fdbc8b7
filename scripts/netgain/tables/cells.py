"""What one stored cell means. A parser raises `BadCell` with a reason that never quotes the cell."""

import math
import re
import unicodedata
from datetime import date, datetime, time, timedelta
from typing import Self

# What R, pandas, SAS, Stata and databases write for a missing value. A lower-case "null" may be a genotype.
MISSING_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>", "\\N", ".")
SPREADSHEET_ERRORS = frozenset(
    ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!")
)
YES_NO = {
    **dict.fromkeys(("1", "true", "yes", "y", "checked"), 1.0),
    **dict.fromkeys(("0", "false", "no", "n", "unchecked"), 0.0),
}
_RATIO = re.compile(r"1 ?[:/] ?([1-9][\d,.' ]*)")
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]000")
_NUMBER = {
    ".": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII),
    ",": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?|,\d+)([eE][+-]?\d+)?", re.ASCII),
}
_TYPOGRAPHY = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": "'"})
_CLOCK = re.compile(r"[T ,]+\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|[+-]\d{2}:?\d{2})?$")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})")
_PLAIN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_WORDED_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
_SERIAL_DAYS = (3_000, 80_000)  # 1908 to 2119; below that, a number is more likely a year or a code


class BadCell(ValueError):
    """The cell cannot be what the column needs."""


class Labelled(float):
    """A code of Stata or SPSS: a number to `as_number`, and its value label to `as_text`."""

    label: str

    def __new__(cls, code: float, label: str) -> Self:
        cell = super().__new__(cls, code)
        cell.label = label
        return cell


def as_text(cell: object) -> str:
    """The cell as trimmed text, accents in one form; a whole number has no decimals."""
    if type(cell) is str:
        return unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, Labelled):
        return as_text(cell.label)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unicodedata.normalize("NFC", str(cell).strip())


def without_style(label: str) -> str:
    """What is left of a label without its letter case, wide letters, extra spaces and a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def _without_zero_decimals(text: str) -> str:
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def as_code(cell: object) -> str:
    """The cell as text in which -99.0 is -99. 12,000 stays as it is, since it may not be 12."""
    text = as_text(cell)
    return text if _THOUSANDS.fullmatch(text) else _without_zero_decimals(text)


def as_yes_no(cell: object) -> float:
    try:
        return YES_NO[_without_zero_decimals(as_text(cell)).lower()]
    except KeyError:
        raise BadCell("is not yes or no. Write 0/1, true/false, yes/no or y/n, or leave it empty") from None


def as_identifier(cell: object) -> str:
    """1234, 1234.0 and " 1234 " are one id; the text 007 keeps its zeros."""
    if isinstance(cell, str) and "." not in cell and "," not in cell:
        return as_text(cell)
    text = as_code(float(cell) if isinstance(cell, Labelled) else cell)
    too_long = isinstance(cell, float) and abs(cell) >= 1e15
    if too_long or re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", text):
        raise BadCell("is an id that a spreadsheet has rounded to a number. Export the column as text")
    return text


def decimal_marks(cell: object) -> str:
    """The decimal marks under which the cell is a number: ".", ",", both (as in 1,234) or neither."""
    text = as_text(cell).translate(_TYPOGRAPHY)
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text))


def as_number(cell: object, decimal: str = ".") -> float:
    if isinstance(cell, int | float) and math.isfinite(cell):
        return float(cell)
    text = as_text(cell).translate(_TYPOGRAPHY)
    if _NUMBER[decimal].fullmatch(text):
        value = float(re.sub(r"[, ']" if decimal == "." else r"[. ']", "", text).replace(",", "."))
        if math.isfinite(value):
            return value
    if decimal_marks(text) not in ("", ".,", decimal):
        raise BadCell("has another decimal mark than the rest of the column. Use one throughout")
    raise BadCell("is not a finite number. Mend it, or leave it empty")


def as_any_number(cell: object) -> float:
    """The cell as a number under either decimal mark, to tell a numeric column from a text one."""
    return as_number(cell, "," if decimal_marks(cell) == "," else ".")


def without_ratio(cell: object) -> object:
    """A titre written as a dilution, as its number; any other cell as it is.

    >>> without_ratio("1:160"), without_ratio("1/1,280"), without_ratio("0.5")
    ('160', '1280', '0.5')
    """
    ratio = _RATIO.fullmatch(as_text(cell)) if isinstance(cell, str) else None
    return re.sub(r"[,.' ](?=\d{3}\b)", "", ratio[1]) if ratio else cell


def day_orders(cell: object) -> set[str] | None:
    """For a date like 03/04/2020, which of day-first and month-first it can be; None for other cells."""
    parts = _DAY_AND_MONTH.fullmatch(_CLOCK.sub("", cell.strip())) if isinstance(cell, str) else None
    if not parts or int(parts[1]) == int(parts[2]):
        return None
    return {order for order, month in (("dm", parts[2]), ("md", parts[1])) if int(month) <= 12}


def as_date(cell: object, *, text_format: str | None = None, order: str = "dm", date1904: bool = False) -> date:
    """A date cell, a serial day number or text. `text_format` is tried first, and overrides `order`."""
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    whole = as_text(cell)
    text = _CLOCK.sub("", whole)
    attempts = [(whole, text_format), (text, text_format)] if text_format else []
    attempts += [(text, layout) for layout in _PLAIN_DATES]
    attempts += [(" ".join(re.split(r"[ ,./-]+", text)), layout) for layout in _WORDED_DATES]
    if (parts := _DAY_AND_MONTH.fullmatch(text)) and not text_format:
        year = "%Y" if len(parts[3]) == 4 else "%y"
        attempts = [(" ".join(parts.groups()), f"%{order[0]} %{order[1]} {year}")]
    elif re.fullmatch(r"(19|20)\d{6}", text):
        attempts.append((text, "%Y%m%d"))
    elif re.fullmatch(r"\d+([.,]\d+)?", text):
        days = int(re.split(r"[.,]", text)[0])
        if _SERIAL_DAYS[0] <= days <= _SERIAL_DAYS[1]:
            return (date(1904, 1, 1) if date1904 else date(1899, 12, 30)) + timedelta(days)
    for candidate, layout in attempts:
        try:
            return datetime.strptime(candidate, layout).date()
        except ValueError:
            continue
    raise BadCell("is not a date in a known layout. Mend it, or set date_format")


def looks_like_date(cell: object) -> bool:
    """Whether the cell is a date or a time, or holds a date written out; 38.6-40 is none."""
    written = (
        r"(?<![\d.])(\d{4}([-/.])\d{1,2}\2\d{1,2}|\d{1,2}([-/.])\d{1,2}\3(\d{4}|\d{2}))(?![\d])"
        r"|\d{1,2}[ ./-]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ./-]?\d{2,4}"
        r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d{1,2},? \d{4}"
    )
    if isinstance(cell, str):
        return bool(re.search(written, cell, re.IGNORECASE))
    return isinstance(cell, date | time | timedelta)
