"""A table as it was stored, and its columns as numbers, text, ids or dates."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import compress
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netgain.core.arrays import Bools, Floats
from netgain.errors import InputError, listing
from netgain.tables import cells
from netgain.tables.cells import BadCell

Objects = NDArray[np.object_]
# A column's distinct cells, and each row's index into them. Cells that are all numbers may be one array of floats.
Stored = tuple[list[Any] | Floats, NDArray[np.integer]]

_PLAIN_NUMBERS = re.compile(r"[-+\d.eE\n]*", re.ASCII)


@dataclass(frozen=True)
class Table:
    """Columns by the names that they were asked for. Nothing is converted until a method says to what.

    A missing cell becomes NaN, NaT or None. Any other cell that does not fit is an `InputError` that names
    its row (as a spreadsheet numbers it) and column, never its value. For other missing codes use
    `dataclasses.replace(table, missing=...)`.

    Attributes
    ----------
    headers, positions
        Every header of the file, and where each column that was read stands among them.
    missing_key
        The setting that lists codes for missing, for errors to point to.
    orders
        The levels of each column that the file itself calls a factor, in its order.
    """

    place: str
    headers: list[str]
    positions: dict[str, int]
    rows: Any  # each row's number in the file, or a frame's index
    stored: dict[str, Stored]
    separator: str | None = None
    date1904: bool = False
    missing: Collection[str] = ("", *cells.MISSING_WORDS)
    missing_key: str | None = None
    orders: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self.stored

    @property
    def columns(self) -> list[str]:
        return list(self.stored)

    def where(self, column: str, rows: Collection[int]) -> str:
        """The start of an error about these cells."""
        return f"{self.place}, row{'s' * (len(rows) > 1)} {listing(rows)}, column {column!r}"

    def error(self, column: str, where: Bools, problem: str) -> InputError:
        """An error for the rows `where`; `problem` continues "the value ..." and says what to do."""
        return InputError(f"{self.where(column, self.rows[where])}: the value {problem}.")

    def require(self, column: str, valid: Bools, problem: str) -> None:
        """Raise `error` for the rows that are not `valid`."""
        if not np.all(valid):
            raise self.error(column, ~np.asarray(valid), problem)

    def distinct(self, column: str) -> list[Any]:
        """The column's distinct cells that are not missing."""
        distinct = self.stored[column][0]
        filled = self.filled(column)
        return list(distinct[filled] if isinstance(distinct, np.ndarray) else compress(distinct, filled.tolist()))

    def filled(self, column: str) -> Bools:
        """Which of the column's stored cells are not missing."""
        if column not in self._filled:
            self._filled[column] = ~_is_missing(self.stored[column][0], self.missing)
        return self._filled[column]

    def parse(self, column: str, parser: Callable[[Any], Any], fill: Any = None, dtype: Any = object) -> Any:
        """Apply `parser` once to each distinct cell; it raises `BadCell` for one that does not fit."""
        distinct, codes = self.stored[column]
        values = []
        faults = {}
        for code, (cell, filled) in enumerate(zip(distinct, self.filled(column).tolist(), strict=True)):
            try:
                if filled and cell in cells.SPREADSHEET_ERRORS:
                    raise BadCell("is a spreadsheet error. Mend or empty it")
                values.append(parser(cell) if filled else fill)
            except BadCell as fault:
                faults[code] = str(fault)
        if faults:
            first = next(iter(faults.values()))
            hint = f". A code for missing goes under {self.missing_key}" if self.missing_key else ""
            raise self.error(column, np.isin(codes, [c for c, f in faults.items() if f == first]), first + hint)
        return np.array(values, dtype=dtype)[codes]

    def share(self, column: str, test: Callable[[Any], object]) -> float:
        """The share of filled cells that `test` takes without raising `BadCell`."""

        def fits(cell: Any) -> bool:
            try:
                test(cell)
            except BadCell:
                return False
            return True

        distinct, codes = self.stored[column]
        rows = np.bincount(codes, minlength=len(distinct))[self.filled(column)]
        return float(rows @ [fits(cell) for cell in self.distinct(column)] / rows.sum()) if rows.any() else 0.0

    def present(self, column: str) -> Bools:
        return self.parse(column, lambda _: True, False, bool)

    def text(self, column: str) -> Objects:
        return self.parse(column, cells.as_text)

    def yes_no(self, column: str) -> Floats:
        return self.parse(column, cells.as_yes_no, np.nan, float)

    def numbers(self, column: str) -> Floats:
        distinct, codes = self.stored[column]
        filled = self.filled(column)
        mark = self.decimal_mark(column)
        if isinstance(distinct, np.ndarray) and not np.isinf(distinct).any():
            return np.where(filled, distinct, np.nan)[codes]
        plain = _plain_numbers(self.distinct(column), mark)
        if plain is None or not np.isfinite(plain).all():
            return self.parse(column, partial(cells.as_number, decimal=mark), np.nan, float)
        values = np.full(len(distinct), np.nan)
        values[filled] = plain
        return values[codes]

    def identifiers(self, column: str) -> Objects:
        return self._one_spelling(column, self.parse(column, cells.as_identifier))

    def labels(self, column: str) -> Objects:
        """Text that names groups, so that `Male` beside `male` cannot pass as two."""
        return self._one_spelling(column, self.text(column))

    def dates(self, column: str, text_format: str | None = None) -> NDArray[np.datetime64]:
        """Date cells, serial numbers and text, mixed. Day or month first must be settled by some row."""
        orders = [found for found in map(cells.day_orders, self.distinct(column)) if found]
        possible = {"dm", "md"}.intersection(*orders)
        if orders and len(possible) != 1 and not text_format:
            raise self.error(
                column,
                self.parse(column, lambda cell: bool(cells.day_orders(cell)), False, bool),
                'could have the day or the month first. Set date_format, such as "%d/%m/%Y"',
            )
        order = "md" if possible == {"md"} else "dm"
        parser = partial(cells.as_date, text_format=text_format, order=order, date1904=self.date1904)
        return self.parse(column, parser, None, "datetime64[D]")

    def decimal_mark(self, column: str) -> str:
        """A point or a comma, by the evidence of the column, then of the other columns and the separator."""
        if not any(self._marked(column)):
            return "."
        for mark in ".,":
            if mark in map(cells.decimal_marks, self._marked(column)):
                return mark
        doubtful = self.parse(column, _reads_two_ways, False, bool)
        if not doubtful.any():
            return "."
        elsewhere = {cells.decimal_marks(cell) for other in self.stored for cell in self._marked(other)} & {".", ","}
        if len(elsewhere) == 1:
            return elsewhere.pop()
        commas = any("," in str(cell) for cell in self.distinct(column))
        if not elsewhere and commas == (self.separator == ";"):
            return "," if commas else "."
        raise self.error(column, doubtful, "could hold decimals or thousands. Save it without thousands marks")

    @cached_property
    def _filled(self) -> dict[str, Bools]:
        return {}

    def _marked(self, column: str) -> Iterator[str]:
        """The text cells that hold a point or a comma."""
        distinct = self.stored[column][0]
        if not isinstance(distinct, np.ndarray):
            filled = compress(distinct, self.filled(column))
            yield from (cell for cell in filled if isinstance(cell, str) and ("." in cell or "," in cell))

    def _one_spelling(self, column: str, texts: Objects) -> Objects:
        first_rows = pd.Series(self.stored[column][1]).drop_duplicates().index
        spellings = [text for text in texts[first_rows].tolist() if text is not None]
        if re.fullmatch(r"[0-9A-Z_/-]*", "".join(spellings)):  # as most ids are; such texts have no other style
            return texts
        first: dict[str, str] = {}
        clash = [text for text in spellings if first.setdefault(cells.without_style(text), text) != text]
        if clash := list(dict.fromkeys(clash)):
            problem = "differs from another only in letter case, spacing or a full stop. Use one spelling"
            raise self.error(column, np.isin(texts, clash[:5]), problem)
        return texts


def _is_missing(distinct: list[Any] | Floats, missing: Collection[str]) -> Bools:
    """A code matches a cell's text, with or without zeros after the decimal mark, or the number behind its label."""
    texts, numbers = _missing_codes(tuple(missing))
    if isinstance(distinct, np.ndarray):
        return np.isnan(distinct) | np.isin(distinct, list(numbers)) if numbers else np.isnan(distinct)
    if not any(map(cells.decimal_marks, texts)):  # words only
        return np.fromiter(map(texts.__contains__, map(cells.as_text, distinct)), bool, len(distinct))

    def matches(cell: object) -> bool:
        text = cells.as_code(cell)
        if text in texts or isinstance(cell, float):
            return text in texts or cell in numbers
        return _is_plain_code(text) and cells.as_any_number(text) in numbers

    return np.fromiter(map(matches, distinct), bool, len(distinct))


@lru_cache
def _missing_codes(missing: tuple[str, ...]) -> tuple[frozenset[str], frozenset[float]]:
    texts = frozenset(map(cells.as_code, missing))
    return texts, frozenset(cells.as_any_number(text) for text in texts if _is_plain_code(text))


def _is_plain_code(text: str) -> bool:
    """A number that can be read one way only, and has no zeros in front: 099 is a label, and not 99."""
    return bool(re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]\d\d?)?", text, re.ASCII))


def _plain_numbers(distinct: list[Any], mark: str) -> Floats | None:
    """All the cells converted in one call, if they are numbers or digits with a decimal point."""
    texts = "\n".join([str(cell) for cell in distinct if not isinstance(cell, float)])
    if mark != "." or not _PLAIN_NUMBERS.fullmatch(texts):
        return None
    try:
        return np.array(distinct, dtype=float)
    except (ValueError, TypeError, OverflowError):
        return None


def _reads_two_ways(cell: object) -> bool:
    return isinstance(cell, str) and ("." in cell or "," in cell) and cells.decimal_marks(cell) == ".,"


class Reader(Protocol):
    """Opens a table that the settings name, as `Step.read` does; the library itself opens no file."""

    def __call__(self, path: str, columns: Sequence[str] = (), **options: Any) -> Table: ...
