"""Finding the table in a CSV file or a workbook, as people really save them."""

import csv
import gzip
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from netgain.errors import InputError, listing, nearest
from netgain.limits import MAX_COLUMNS, MAX_ROWS
from netgain.tables import workbook
from netgain.tables.cells import as_text, decimal_marks
from netgain.tables.table import Table

_HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Source:
    """A file and how to open it. `encoding_key` and `sheet_key` name the settings that errors point to."""

    path: str | Path
    encoding: str = "utf-8"
    sheet: str | None = None
    encoding_key: str = "encoding"
    sheet_key: str | None = None


def read_table(
    source: Source | str | Path,
    columns: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    others: bool = False,
    empty: bool = False,
) -> Table:
    """Read the named columns of a .csv, .tsv, .txt (also gzipped) or workbook file, cells as stored.

    Headers match whatever their case or padding. Titles above the header, empty rows and repeats of the
    header are passed over. The separator, the sheet and the header row are the ones that hold `columns`.

    Parameters
    ----------
    columns
        Must be present. With none, every column is read.
    optional
        Read if present; ask with `name in table`.
    others
        Also read the remaining columns, under their own headers.
    empty
        Accept a header without rows.
    """
    source = source if isinstance(source, Source) else Source(source)
    wanted = _Wanted(list(dict.fromkeys(columns)), list(optional), others or not columns)
    with _located(source, wanted) as found:
        table = _collect(found, wanted)
    if not len(table) and not empty:
        raise InputError(f"{table.place} has a header and no rows. Check that it is the right file.")
    if found.sheet is None:
        return table
    _refuse_faults(table, found.sheet, found.header_row)
    return replace(table, date1904=found.sheet.date1904)


def preview(source: Source) -> Table:
    """Every column whose header occurs once, to see what a file holds. Unreadable cells pass as empty."""
    with _located(source, _Wanted([], [], others=True)) as found:
        times = Counter(map(as_text, found.header))
        return _collect(found, _Wanted([name for name in times if name and times[name] == 1], [], others=False))


def _refuse_faults(table: Table, sheet: workbook.Sheet, header_row: int) -> None:
    rows = defaultdict(list)
    for (row, position), fault in sorted(sheet.faults.items()):
        if row > header_row and position in table.positions.values():
            rows[table.headers[position], fault].append(row)
    if rows:
        raise InputError("\n".join(f"{table.where(column, found)}: {fault}" for (column, fault), found in rows.items()))


@dataclass(frozen=True)
class _Found:
    """A header, and the rows under it."""

    place: str
    header: Sequence[Any]
    header_row: int
    rows: Iterator[Sequence[Any]]
    separator: str | None = None
    sheet: workbook.Sheet | None = None


@contextmanager
def _located(source: Source, wanted: "_Wanted") -> Iterator[_Found]:
    path = Path(source.path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.suffix.lower() in workbook.SUFFIXES:
        yield _in_workbook(source, wanted)
        return
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=source.encoding, newline="") as file:
            yield _in_text(file, source, wanted)
    except UnicodeError:
        raise _undecodable(source) from None
    except (csv.Error, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path.name} is cut short or is not a CSV file ({error}). Export it again.") from None


def _undecodable(source: Source) -> InputError:
    if zipfile.is_zipfile(source.path):
        return InputError(
            f"{Path(source.path).name} is a workbook or an archive under another name. Save the table as .xlsx or CSV."
        )
    return InputError(
        f"{Path(source.path).name} is not {source.encoding} text. Set {source.encoding_key} to its encoding "
        "(such as cp1252 or utf-16), or save it as CSV UTF-8."
    )


def _fold(header: object) -> str:
    return " ".join(as_text(header).split()).casefold()


@dataclass(frozen=True)
class _Wanted:
    required: list[str]
    optional: list[str]
    others: bool

    @property
    def names(self) -> set[str]:
        return {_fold(name) for name in self.required}

    def header(self, head: Sequence[Sequence[Any]]) -> tuple[tuple[int, int], int]:
        """The header row's merit (names found, then its words and cells) and index.

        It is the first row with most of the required names or, failing those, with nearly the most words.
        """
        rows = [{cell for cell in map(_fold, row) if cell} for row in head] or [set()]
        found = [len(self.names & row) for row in rows]
        words = [sum(not decimal_marks(cell) for cell in row) for row in rows]
        if any(found):
            index = found.index(max(found))
        else:
            index = next(i for i, count in enumerate(words) if count >= 0.7 * max(words))
        return (found[index], 2 * words[index] + len(rows[index])), index

    def locate(self, headers: list[str], place: str) -> dict[str, int]:
        folded = [_fold(header) for header in headers]
        found, problems = {}, []
        for name in [*self.required, *self.optional]:
            matches = [i for i, header in enumerate(headers) if header == name]
            matches = matches or [i for i, header in enumerate(folded) if header == _fold(name)]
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
            found = dict(sorted([*found.items(), *rest], key=lambda item: item[1]))
        if problems:
            raise InputError("\n".join(problems))
        return found


def _in_text(file: IO[str], source: Source, wanted: _Wanted) -> _Found:
    head = [file.readline().removeprefix("\ufeff"), *islice(file, _HEADER_WITHIN)]
    if any("\0" in line for line in head):
        raise _undecodable(source)
    found = {mark: wanted.header(list(csv.reader(head, delimiter=mark, skipinitialspace=True))) for mark in _SEPARATORS}
    separator = max(found, key=lambda mark: found[mark][0])
    place, index = Path(source.path).name, found[separator][1]
    rows = _text_rows(chain(head, file), separator, place)
    return _Found(place, next(islice(rows, index, None), []), index + 1, rows, separator)


def _text_rows(lines: Iterator[str], separator: str, place: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True):
            done += 1
            yield row
    except csv.Error:
        raise InputError(
            f"{place}, row {done + 1} has a stray quotation mark, or the file is cut short. Mend or export it again."
        ) from None


def _in_workbook(source: Source, wanted: _Wanted) -> _Found:
    path = Path(source.path)
    sheets = workbook.read_sheets(path, source.sheet)
    found = {sheet.name: wanted.header(sheet.rows[:_HEADER_WITHIN]) for sheet in sheets}
    best = max(sheets, key=lambda sheet: found[sheet.name][0])
    rivals = [name for name, (merit, _) in found.items() if merit[0] == len(wanted.names) > 0]
    if len(rivals) > 1:
        remedy = f"Set {source.sheet_key} to one" if source.sheet_key else "Hide or remove all but one"
        raise InputError(f"{path.name}: the sheets {listing(map(repr, rivals))} all hold the columns. {remedy}.")
    rows, index = iter(best.rows), found[best.name][1]
    return _Found(f"{path.name}, sheet {best.name!r}", next(islice(rows, index, None), []), index + 1, rows, sheet=best)


def _collect(found: _Found, wanted: _Wanted) -> Table:
    place, headers = found.place, [as_text(cell) for cell in found.header]
    if not any(headers):
        raise InputError(f"{place} is empty. Check that it is the right file.")
    if (named := sum(map(bool, headers))) > MAX_COLUMNS:
        raise InputError(f"{place} has {named:,} columns; the limit is {MAX_COLUMNS:,}. Export fewer.")
    positions = wanted.locate(headers, place)
    numbers: list[int] = []
    # Each distinct cell is kept once, so that memory follows the columns asked for and not the file.
    seen: list[tuple[int, dict[Any, int], list[int]]] = [(i, {}, []) for i in positions.values()]
    for number, row in _data_rows(found):
        numbers.append(number)
        for position, distinct, codes in seen:
            codes.append(distinct.setdefault(row[position], len(distinct)))
    cells = {
        name: (list(distinct), np.array(codes, dtype=np.int64))
        for name, (_, distinct, codes) in zip(positions, seen, strict=True)
    }
    return Table(place, headers, positions, np.array(numbers, dtype=np.int64), cells, found.separator)


def _data_rows(found: _Found) -> Iterator[tuple[int, Sequence[Any]]]:
    header, place = found.header, found.place
    width = max(i for i, cell in enumerate(header) if as_text(cell)) + 1
    count = 0
    for number, row in enumerate(found.rows, found.header_row + 1):
        if row == header or not any(cell.strip() if isinstance(cell, str) else True for cell in row):
            continue
        if len(row) < width or any(map(as_text, row[len(header) :])):
            raise InputError(
                f"{place}, row {number} has {len(row)} cells where the header has {width}. "
                "Remove notes under the table, and put quotes round values that hold the separator."
            )
        count += 1
        if count > MAX_ROWS:
            raise InputError(f"{place} has more than {MAX_ROWS:,} rows, which is the limit. Export fewer.")
        yield number, row
