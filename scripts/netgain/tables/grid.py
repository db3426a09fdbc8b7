"""From rows of cells, as a text file or a sheet holds them, to a table: the header, and the columns asked for."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, islice
from operator import itemgetter
from typing import Any

import numpy as np

from netgain.errors import InputError, nearest
from netgain.limits import MAX_COLUMNS, MAX_ROWS
from netgain.tables.cells import as_text, decimal_marks
from netgain.tables.redcap import FORM_COLUMNS
from netgain.tables.table import Stored, Table
from netgain.tables.workbook import Sheet

HEADER_WITHIN = 50
_ROWS_AT_ONCE = 200


def folded(header: object) -> str:
    """A header without its case and padding."""
    return " ".join(as_text(header).split()).casefold()


@dataclass(frozen=True)
class Header:
    """A likely header row: its index, how many required names it holds, and how many cells and words."""

    index: int
    names: int
    cells: int
    words: int

    @property
    def merit(self) -> tuple[int, int]:
        return self.names, 2 * self.words + self.cells


@dataclass(frozen=True)
class WantedColumns:
    """The columns to read: those that must be there, those that may be, and whether all others too."""

    required: list[str]
    optional: list[str]
    others: bool

    @property
    def names(self) -> set[str]:
        return {folded(name) for name in self.required}

    def header(self, head: Sequence[Sequence[Any]]) -> Header:
        """The first row with most of the required names or, failing those, with nearly the most words."""
        rows = [{cell for cell in map(folded, row[: MAX_COLUMNS + 1]) if cell} for row in head] or [set()]
        found = [len(self.names & row) for row in rows]
        words = [sum(not decimal_marks(cell) for cell in row) for row in rows]
        if any(found):
            index = found.index(max(found))
        else:
            index = next(i for i, number in enumerate(words) if number >= 0.7 * max(words))
        return Header(index, found[index], len(rows[index]), words[index])

    def locate(self, headers: list[str], place: str) -> dict[str, int]:
        """Where each column stands. REDCap's columns that name a row's form are read too."""
        if (named := sum(map(bool, headers))) > MAX_COLUMNS:
            raise InputError(f"{place} has {named:,} columns; the limit is {MAX_COLUMNS:,}. Export fewer.")
        plain = [folded(header) for header in headers]
        found = {}
        problems = []
        for name in [*self.required, *self.optional, *(() if self.others else FORM_COLUMNS)]:
            matches = [i for i, header in enumerate(headers) if header == name]
            matches = matches or [i for i, header in enumerate(plain) if header == folded(name)]
            if len(matches) > 1:
                problems.append(f"{place} has {len(matches)} columns called {name!r}. Rename all but one.")
            elif matches:
                found[name] = matches[0]
            elif name in self.required:
                hint = nearest(name, headers) or " Check its spelling in the config and in the header row."
                problems.append(f"{place} has no column {name!r}.{hint}")
        if self.others and not problems:
            rest = [(h, i) for i, h in enumerate(headers) if h and i not in found.values()]
            repeated = [h for h, times in Counter([*found, *(h for h, _ in rest)]).items() if times > 1]
            problems += [f"{place} has several columns called {h!r}. Rename all but one." for h in repeated]
            found = dict(sorted([*found.items(), *rest], key=itemgetter(1)))
        if problems:
            raise InputError("\n".join(problems))
        return found


@dataclass(frozen=True)
class Grid:
    """A header, and the rows under it, none shorter than the header unless it is empty."""

    place: str
    header: Sequence[Any]
    header_row: int
    rows: Iterator[Sequence[Any]]
    separator: str | None = None
    sheet: Sheet | None = None


def collect(grid: Grid, wanted: WantedColumns) -> Table:
    """Each distinct cell is kept once, so that memory follows the columns asked for and not the file."""
    headers = [as_text(cell) for cell in grid.header]
    if not any(headers):
        raise InputError(f"{grid.place} is empty. Check that it is the right file.")
    positions = wanted.locate(headers, grid.place)
    numbers = array("q")
    # Looking up a new cell gives it the next code.
    code_of: dict[str, dict[Any, int]] = {name: defaultdict(count().__next__) for name in positions}
    codes = {name: array("i") for name in positions}
    for own, rows in _batches(grid):
        numbers.extend(own)
        if len(numbers) > MAX_ROWS:
            raise too_many_rows(grid.place)
        for name, position in positions.items():
            codes[name].fromlist(list(map(code_of[name].__getitem__, map(itemgetter(position), rows))))
    stored: dict[str, Stored] = {name: (list(code_of.pop(name)), np.asarray(codes[name])) for name in positions}
    return Table(grid.place, headers, positions, np.asarray(numbers), stored, grid.separator)


def too_many_rows(place: str) -> InputError:
    return InputError(f"{place} has more than {MAX_ROWS:,} rows, which is the limit. Export fewer.")


def _batches(grid: Grid) -> Iterator[tuple[Sequence[int], list[Sequence[Any]]]]:
    """Some rows at a time after their numbers, less empty rows and repeats of the header."""
    first = grid.header_row + 1
    while rows := list(islice(grid.rows, _ROWS_AT_ONCE)):
        numbers: Sequence[int] = range(first, first + len(rows))
        first += len(rows)
        if not _are_all_data(rows, grid.header):
            kept = [_is_data(row, number, grid) for number, row in zip(numbers, rows, strict=True)]
            numbers = list(compress(numbers, kept))
            rows = list(compress(rows, kept))
        yield numbers, rows


def _are_all_data(rows: list[Sequence[Any]], header: Sequence[Any]) -> bool:
    """A quick test that most batches pass: every row is as wide as the header, differs from it and starts filled."""
    same_width = set(map(len, rows)) == {len(header)}
    return same_width and header not in rows and all(map(str.strip, map(str, map(itemgetter(0), rows))))


def _is_data(row: Sequence[Any], number: int, grid: Grid) -> bool:
    if row == grid.header or not any(cell.strip() if isinstance(cell, str) else True for cell in row):
        return False
    if any(map(as_text, row[len(grid.header) :])):
        raise InputError(
            f"{grid.place}, row {number} has {len(row)} cells where the header has {len(grid.header)}. "
            "Put quotes round values that hold the separator."
        )
    return True
