"""Columns from other files, set beside the export's by patient or admission id.

The result is read as the export alone would be, so the same guards and pseudonyms apply. No id is kept here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netgain.analyses.cohort import genotypes
from netgain.analyses.cohort.plink import Genotypes, read_scores
from netgain.analyses.cohort.settings_typed import CohortSettings, Join
from netgain.core.arrays import Bools, Ints
from netgain.errors import InputError
from netgain.sample.columns import with_missing
from netgain.tables.table import Objects, Reader, Stored, Table

COLUMNS = ["join", "by", "file_ids", "matched", "unmatched_in_file", "cohort_ids", "unmatched_in_cohort"]


@dataclass(frozen=True)
class Origin:
    """Where a joined column comes from. `index` is the file's row for each of the export's, or -1."""

    table: Table
    column: str
    index: Ints

    def stored(self) -> Stored:
        distinct, codes = self.table.stored[self.column]
        with_blank = np.append(distinct, np.nan) if isinstance(distinct, np.ndarray) else [*distinct, ""]
        return with_blank, np.append(codes, len(distinct))[self.index]


@dataclass(frozen=True)
class JoinedTable(Table):
    """The export with more columns. An error about one of those names its own file and row."""

    origins: Mapping[str, Origin] = field(default_factory=dict)

    def error(self, column: str, where: Bools, problem: str) -> InputError:
        origin = self.origins.get(column)
        if origin is None or (origin.index[where] < 0).all():
            return super().error(column, where, problem)
        return origin.table.error(origin.column, np.isin(np.arange(len(origin.table)), origin.index[where]), problem)

    def decimal_mark(self, column: str) -> str:
        if origin := self.origins.get(column):
            return replace(origin.table, missing=self.missing).decimal_mark(origin.column)
        return Table.decimal_mark(self._export(), column) if self.origins else super().decimal_mark(column)

    def dates(self, column: str, text_format: str | None = None) -> NDArray[np.datetime64]:
        date1904 = self.origins[column].table.date1904 if column in self.origins else self.date1904
        return Table.dates(replace(self, date1904=date1904), column, text_format)

    def _export(self) -> Table:
        """Without the joined columns, whose way of writing numbers says nothing of the export's."""
        return replace(self, origins={}, stored={k: v for k, v in self.stored.items() if k not in self.origins})


@dataclass(frozen=True)
class Joined:
    """The export with the joined `columns`, the counts of matched ids, and the checks of any genotypes."""

    table: Table
    columns: list[str]
    counts: pd.DataFrame
    genotypes: pd.DataFrame


def read_joined(settings: CohortSettings, read: Reader) -> Joined:
    """The columns that the cohort needs, from its export and the files of `join`.

    A column that a join lists comes from there. Any other comes from the export, or else from the one file that has it.
    """
    columns = list(settings.treatments)
    source = {column: name for name, join in settings.join.items() for column in join.columns}
    sought = [column for column in columns if column not in settings.ids and column not in source]
    files = {name: _open(join, sought, read) for name, join in settings.join.items()}
    held = {column: [name for name, file in files.items() if column in file] for column in sought}
    required = [column for column in columns if column not in source and not held.get(column)]
    export = read(settings.data, required, optional=[column for column in sought if held[column]])
    for column in (column for column in sought if column not in export):
        if len(held[column]) > 1:
            first, second = (f"cohort.join.{name}" for name in held[column][:2])
            raise InputError(f"{first} and {second} both have the column {column!r}. List it under `columns` of one.")
        source[column] = held[column][0]

    origins = {}
    counts = []
    checks = []
    for name, join in settings.join.items():
        key = f"cohort.join.{name}"
        file = files[name]
        table = file.table if isinstance(file, Genotypes) else file
        id_column = settings.id_columns[join.by]
        own = with_missing(export, id_column, settings.codebook).identifiers(id_column)
        index = _match(own, table, join.id, key, join.by)
        matched = np.unique(index[index >= 0])
        in_cohort = len(pd.unique(own[~pd.isna(own)]))
        counts.append(
            {
                "join": name,
                "by": join.by,
                "file_ids": len(table),
                "matched": len(matched),
                "unmatched_in_file": len(table) - len(matched),
                "cohort_ids": in_cohort,
                "unmatched_in_cohort": in_cohort - len(matched),
            }
        )
        if isinstance(file, Genotypes):
            table, rows = file.counted(matched, join.strand, key)
            checks += [{"join": name, **row} for row in rows]
        for column in (column for column in columns if source.get(column) == name):
            origins[column] = Origin(table, join.columns.get(column, column), index)
            _refuse_copy_of_id(table, origins[column].column, join.id)
    table = _beside(export, origins) if origins else export
    checked = pd.DataFrame(checks, columns=genotypes.COLUMNS)
    return Joined(table, list(origins), pd.DataFrame(counts, columns=COLUMNS), checked)


def _open(join: Join, sought: Sequence[str], read: Reader) -> Table | Genotypes:
    """The file with its id, the columns that it must have, and those of `sought` that it has."""
    listed = list(join.columns.values())
    if join.kind == "raw":
        return Genotypes.read(join, sought, read)
    if join.kind == "sscore":
        return read_scores(join.data, join.id, listed, sought, read)
    return read(join.data, [join.id, *listed], optional=[name for name in sought if name != join.id])


def _match(own: Objects, file: Table, column: str, key: str, role: str) -> Ints:
    """The file's row for each of the export's ids, or -1."""
    file.require(column, file.present(column), f"is missing. Every row needs its {role} id")
    theirs = pd.Index(file.identifiers(column))
    repeated = theirs.duplicated(keep=False)
    if repeated.any():
        remedy = f", or set {key}.by to admission if it has a row for each" * (role == "patient")
        raise file.error(column, np.asarray(theirs == theirs[repeated][0]), f"is a duplicate id. Keep one row{remedy}")
    index = theirs.get_indexer(pd.Index(own))
    unmatched = ~np.isin(np.arange(len(theirs)), index)
    alike = _loosely(theirs).isin(_loosely(pd.Index(own[index < 0]).dropna())) & unmatched
    if alike.any():
        problem = "matches an id of the export but for letter case or zeros in front. Write the ids alike in both files"
        raise file.error(column, alike, problem)
    if unmatched.all():
        raise InputError(
            f"{file.place}, column {column!r} matches no {role} id of the export. Check that it is the right file, "
            f"and {key}.id and {key}.by."
        )
    return index


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.astype(str).str.casefold().str.lstrip("0")


def _refuse_copy_of_id(file: Table, column: str, id_column: str) -> None:
    alike = len(file.stored[column][0]) == len(file) and np.array_equal(file.text(column), file.text(id_column))
    if alike:
        raise InputError(f"{file.place}, column {column!r} is a copy of the id. Leave it out.")


def _beside(export: Table, origins: Mapping[str, Origin]) -> JoinedTable:
    parts = {part.name: getattr(export, part.name) for part in fields(Table)}
    parts["headers"] = [*export.headers, *origins]
    parts["positions"] = export.positions | {name: len(export.headers) + i for i, name in enumerate(origins)}
    parts["stored"] = export.stored | {name: origin.stored() for name, origin in origins.items()}
    orders = {name: origin.table.orders.get(origin.column) for name, origin in origins.items()}
    parts["orders"] = export.orders | {name: order for name, order in orders.items() if order}
    return JoinedTable(**parts, origins=origins)
