"""A user's table from a file of any format that is read: the one way in."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from netgain.errors import InputError, listing, warn
from netgain.tables import delimited, packages, workbook
from netgain.tables.cells import as_text
from netgain.tables.frames import table_of
from netgain.tables.grid import HEADER_WITHIN, Grid, WantedColumns, collect
from netgain.tables.redcap import without_other_forms
from netgain.tables.table import Table


@dataclass(frozen=True)
class Source:
    """A file and how to open it. `encoding_key` and `sheet_key` name the settings that errors point to.

    Without an `encoding`, text is UTF-8, UTF-16 or Windows-1252.
    """

    path: str | Path
    encoding: str | None = None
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
    """Read the named columns of a text file, a workbook or a statistical package's file, cells as stored.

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
    wanted = WantedColumns(list(dict.fromkeys(columns)), list(optional), others or not columns)
    if Path(source.path).suffix.lower() in packages.SUFFIXES:
        table = _from_package(source, wanted)
    else:
        with _located(source, wanted) as grid:
            table = collect(grid, wanted)
        if grid.sheet:
            _review_sheet(table, grid.sheet, grid.header_row)
            table = replace(table, date1904=grid.sheet.date1904)
    if not len(table) and not empty:
        raise InputError(f"{table.place} has a header and no rows. Check that it is the right file.")
    return without_other_forms(table, wanted.required, wanted.optional) if not wanted.others else table


def preview(source: Source) -> Table:
    """Every column whose header occurs once, to see what a file holds. Unreadable cells pass as empty."""
    everything = WantedColumns([], [], others=True)
    if Path(source.path).suffix.lower() in packages.SUFFIXES:
        return _from_package(source, everything)
    with _located(source, everything) as grid:
        times = Counter(map(as_text, grid.header))
        return collect(grid, WantedColumns([name for name in times if name and times[name] == 1], [], others=False))


def _existing(source: Source) -> Path:
    path = Path(source.path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    return path


def _from_package(source: Source, wanted: WantedColumns) -> Table:
    path = _existing(source)
    frame, value_labels = packages.read_frame(path)
    headers = [as_text(name) for name in frame.columns]
    positions = wanted.locate(headers, path.name)
    chosen = frame.iloc[:, list(positions.values())].set_axis(list(positions), axis="columns")
    labels = {name: value_labels.get(frame.columns[position], {}) for name, position in positions.items()}
    # These programs number the first row of data 1.
    table = table_of(chosen.set_axis(pd.RangeIndex(1, len(frame) + 1)), path.name, labels)
    return replace(table, headers=headers, positions=positions, rows=table.rows.to_numpy())


@contextmanager
def _located(source: Source, wanted: WantedColumns) -> Iterator[Grid]:
    path = _existing(source)
    if path.suffix.lower() in workbook.SUFFIXES:
        yield _in_workbook(source, wanted)
        return
    with delimited.opened(path, source.encoding, source.encoding_key) as lines:
        yield delimited.locate(lines, path.name, wanted)


def _in_workbook(source: Source, wanted: WantedColumns) -> Grid:
    path = Path(source.path)
    sheets = workbook.read_sheets(path, source.sheet)
    found = {sheet.name: wanted.header(sheet.rows[:HEADER_WITHIN]) for sheet in sheets}
    best = max(sheets, key=lambda sheet: found[sheet.name].merit)
    rivals = [name for name, header in found.items() if header.names == len(wanted.names) > 0]
    if len(rivals) > 1:
        remedy = f"Set {source.sheet_key} to one" if source.sheet_key else "Hide or remove all but one"
        raise InputError(f"{path.name}: the sheets {listing(map(repr, rivals))} all hold the columns. {remedy}.")
    rows = iter(best.rows)
    index = found[best.name].index
    return Grid(f"{path.name}, sheet {best.name!r}", next(islice(rows, index, None), []), index + 1, rows, sheet=best)


def _review_sheet(table: Table, sheet: workbook.Sheet, header_row: int) -> None:
    """Refuse the cells in use that would be misread, and say how many of the rows are hidden."""
    rows = defaultdict(list)
    for (row, position), fault in sorted(sheet.faults.items()):
        if row > header_row and position in table.positions.values():
            rows[table.headers[position], fault].append(row)
    if rows:
        raise InputError("\n".join(f"{table.where(column, found)}: {fault}" for (column, fault), found in rows.items()))
    if sheet.hidden and (hidden := len(sheet.hidden.intersection(table.rows.tolist()))):
        warn(
            f"{table.place}: {hidden:,} of its {len(table):,} rows are hidden or filtered out, and all were read. "
            "Delete the rows that you mean to exclude."
        )
