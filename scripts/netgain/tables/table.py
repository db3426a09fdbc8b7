"""A table as it was stored, and its columns as numbers, text, ids or dates."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError, listing
from netgain.tables import cells
from netgain.tables.cells import BadCell

Objects = NDArray[np.object_]


@dataclass(frozen=True)
class Table:
    """Columns by the names that they were asked for. Nothing is converted until a method says to what.

    A missing cell becomes NaN, NaT or None. Any other cell that does not fit is an `InputError` that names
    its row (as a spreadsheet numbers it) and column, never its value. For other missing codes use
    `dataclasses.replace(table, missing=...)`.
    """

    place: str
    headers: list[str]
    positions: dict[str, int]
    rows: Ints
    stored: dict[str, tuple[list[Any], Ints]]  # distinct cells, and each row's index into them
    separator: str | None = None
    date1904: bool = False
    missing: Collection[str] = ("", "NA", "NaN")
    missing_key: str | None = None  # the setting that lists them, for errors to point to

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
        return [cell for cell in self.stored[column][0] if not self._is_missing(cell)]

    def parse(self, column: str, parser: Callable[[Any], Any], fill: Any = None, dtype: Any = object) -> Any:
        """Apply `parser` once to each distinct cell; it raises `BadCell` for one that does not fit."""
        distinct, codes = self.stored[column]
        values, faults = [], {}
        for code, cell in enumerate(distinct):
            try:
                values.append(fill if self._is_missing(cell) else parser(cell))
            except BadCell as fault:
                faults[code] = str(fault)
        if faults:
            first = next(iter(faults.values()))
            hint = f". A code for missing goes under {self.missing_key}" if self.missing_key else ""
            raise self.error(column, np.isin(codes, [c for c, f in faults.items() if f == first]), first + hint)
        return np.array(values, dtype=dtype)[codes]

    def share(self, column: str, test: Callable[[Any], object]) -> float:
        """The share of filled cells that `test` takes without raising `BadCell`."""

        def fits(cell: Any) -> float:
            try:
                test(cell)
            except BadCell:
                return 0.0
            return 1.0

        fitting = self.parse(column, fits, np.nan, float)
        return float(np.nanmean(fitting)) if np.isfinite(fitting).any() else 0.0

    def present(self, column: str) -> Bools:
        return self.parse(column, lambda _: True, False, bool)

    def text(self, column: str) -> Objects:
        return self.parse(column, cells.as_text)

    def yes_no(self, column: str) -> Floats:
        return self.parse(column, cells.as_yes_no, np.nan, float)

    def numbers(self, column: str) -> Floats:
        return self.parse(column, partial(cells.as_number, decimal=self.decimal_mark(column)), np.nan, float)

    def identifiers(self, column: str) -> Objects:
        return self._one_spelling(column, self.parse(column, cells.as_identifier))

    def labels(self, column: str) -> Objects:
        """Text that names groups, so that `Male` beside `male` cannot pass as two."""
        return self._one_spelling(column, self.text(column))

    def values(self, column: str) -> Floats | Objects:
        """Yes/no as 0 and 1, numbers, or else labels. A few stray cells among many of one kind are an error."""
        if self.share(column, cells.as_yes_no) == 1:
            return self.yes_no(column)
        if self.share(column, cells.as_any_number) > 0.5:
            return self.numbers(column)
        return self.labels(column)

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
        seen = self._marks(column)
        if settled := seen & {".", ","}:
            return min(settled, key=".,".index)
        doubtful = self.parse(column, _reads_two_ways, False, bool)
        if not doubtful.any():
            return "."
        elsewhere = set().union(*map(self._marks, self.stored)) & {".", ","}
        if len(elsewhere) == 1:
            return elsewhere.pop()
        commas = any("," in str(cell) for cell in self.distinct(column))
        if not elsewhere and commas == (self.separator == ";"):
            return "," if commas else "."
        raise self.error(column, doubtful, "could hold decimals or thousands. Save it without thousands marks")

    @cached_property
    def _is_missing(self) -> Callable[[object], bool]:
        codes = {cells.as_code(code) for code in self.missing}
        spelling = cells.as_code if any(map(cells.decimal_marks, codes)) else cells.as_text
        return lambda cell: spelling(cell) in codes

    def _marks(self, column: str) -> set[str]:
        return {cells.decimal_marks(cell) for cell in self.distinct(column) if isinstance(cell, str)}

    def _one_spelling(self, column: str, texts: Objects) -> Objects:
        spellings = pd.Series(pd.unique(texts), dtype="str").dropna()
        clash = spellings[spellings.str.casefold().duplicated()]
        if len(clash):
            raise self.error(
                column,
                np.isin(texts, clash[:5]),
                "differs from another only in letter case. Use one spelling",
            )
        return texts


def _reads_two_ways(cell: object) -> bool:
    return isinstance(cell, str) and ("." in cell or "," in cell) and cells.decimal_marks(cell) == ".,"


class Reader(Protocol):
    """Opens a table that the settings name, as `Step.read` does; the library itself opens no file."""

    def __call__(self, path: str, columns: Sequence[str] = (), **options: Any) -> Table: ...
