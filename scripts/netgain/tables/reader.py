"""Finding the table in a CSV file or a workbook, as people really save them."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from netgain.errors import InputError, listing, nearest
from netgain.limits import MAX_COLUMNS, MAX_ROWS
from netgain.tables import workbook
from netgain.tables.cells import as_text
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
    """
    source = source if isinstance(source, Source) else Source(source)
    path = Path(source.path)
    wanted = _Wanted(list(dict.fromkeys(columns)), list(optional), others or not columns)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.suffix.lower() in workbook.SUFFIXES:
        return _read_workbook(source, wanted)
    try:
        return _read_text(source, wanted)
    except (UnicodeError, LookupError):
        raise _undecodable(source) from None
    except (csv.Error, gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{path.name} is cut short or is not a CSV file ({error}). Export it again.") from None


def _undecodable(source: Source) -> InputError:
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

    def header(self, head: Sequence[Sequence[Any]]) -> tuple[tuple[int, int], int]:
        """The best header row's merit (names found, cells filled) and index; the first of equals."""
        names = {_fold(name) for name in self.required}
        folded = [[cell for cell in map(_fold, row) if cell] for row in head]
        merits = [(len(names.intersection(row)), len(row)) for row in folded] or [(0, 0)]
        index = max(range(len(merits)), key=lambda i: (merits[i][0], 0 if merits[i][0] else merits[i][1]))
        return merits[index], index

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


def _open(source: Source) -> IO[str]:
    opener = gzip.open if str(source.path).lower().endswith(".gz") else open
    encoding = "utf-8-sig" if re.fullmatch(r"utf-?8", source.encoding.lower()) else source.encoding
    return opener(source.path, "rt", encoding=encoding, newline="")


def _read_text(source: Source, wanted: _Wanted) -> Table:
    with _open(source) as file:
        lines = list(islice(file, _HEADER_WITHIN))
    if any("\0" in line for line in lines):
        raise _undecodable(source)
    found = {mark: wanted.header(list(csv.reader(lines, delimiter=mark))) for mark in _SEPARATORS}
    separator = max(found, key=lambda mark: found[mark][0])
    with _open(source) as file:
        rows = csv.reader(file, delimiter=separator, strict=True, skipinitialspace=True)
        table = _collect(rows, found[separator][1], wanted, Path(source.path).name)
    return replace(table, separator=separator)


def _read_workbook(source: Source, wanted: _Wanted) -> Table:
    path = Path(source.path)
    sheets = workbook.read_sheets(path, source.sheet)
    found = {sheet.name: wanted.header(sheet.rows[:_HEADER_WITHIN]) for sheet in sheets}
    best = max(sheets, key=lambda sheet: found[sheet.name][0])
    rivals = [name for name, (merit, _) in found.items() if merit[0] == len(wanted.required) > 0]
    if len(rivals) > 1:
        remedy = f"Set {source.sheet_key} to one" if source.sheet_key else "Hide or remove all but one"
        raise InputError(f"{path.name}: the sheets {listing(map(repr, rivals))} all hold the columns. {remedy}.")
    table = _collect(iter(best.rows), found[best.name][1], wanted, f"{path.name}, sheet {best.name!r}")
    for (row, position), fault in sorted(workbook.unreadable_cells(path, best).items()):
        if row > found[best.name][1] + 1 and position in table.positions.values():
            raise InputError(f"{table.place}, row {row}, column {table.headers[position]!r}: {fault}")
    return replace(table, date1904=workbook.uses_1904_dates(path))


def _collect(rows: Iterator[Sequence[Any]], skip: int, wanted: _Wanted, place: str) -> Table:
    header = next(islice(rows, skip, None), [])
    headers = [as_text(cell) for cell in header]
    if not any(headers):
        raise InputError(f"{place} is empty. Check that it is the right file.")
    if len(headers) > MAX_COLUMNS:
        raise InputError(f"{place} has {len(headers):,} columns; the limit is {MAX_COLUMNS:,}. Export fewer.")
    positions = wanted.locate(headers, place)
    numbers: list[int] = []
    # Each distinct cell is kept once, so that memory follows the columns asked for and not the file.
    seen: list[tuple[int, dict[Any, int], list[int]]] = [(i, {}, []) for i in positions.values()]
    for number, row in _data_rows(rows, header, skip + 2, place):
        numbers.append(number)
        for position, distinct, codes in seen:
            codes.append(distinct.setdefault(row[position], len(distinct)))
    if not numbers:
        raise InputError(f"{place} has a header and no rows. Check that it is the right file.")
    cells = {
        name: (list(distinct), np.array(codes, dtype=np.int64))
        for name, (_, distinct, codes) in zip(positions, seen, strict=True)
    }
    return Table(place, headers, positions, np.array(numbers), cells)


def _data_rows(
    rows: Iterable[Sequence[Any]], header: Sequence[Any], first: int, place: str
) -> Iterator[tuple[int, Sequence[Any]]]:
    width = max(i for i, cell in enumerate(header) if as_text(cell)) + 1
    count = 0
    for number, row in enumerate(rows, first):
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
