"""From a user's table to the `Rows` of an analysis."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError, Problems
from netgain.limits import MAX_LEVELS
from netgain.regression.formula import Term
from netgain.sample.codebook import Codebook
from netgain.sample.columns import Column, Use, read_column, require_declared_columns, uses_of, with_missing
from netgain.sample.follow_up import Timing, read_follow_up
from netgain.sample.labels import position_among, spellings_of
from netgain.sample.repeats import named_like_id, repeats_like_id
from netgain.sample.rows import Coding, Rows
from netgain.survival.endpoint import Endpoint
from netgain.tables.cells import as_text
from netgain.tables.table import Reader, Table


@dataclass(frozen=True)
class Wanted:
    """The columns that an analysis reads.

    Attributes
    ----------
    values
        The outcome, and what the models read.
    factors, numbers, risks
        Those among them that are categories whatever they hold; that must be numbers or yes/no; and that must be
        from 0 to 1.
    codebook
        What the user has declared about the cells.
    endpoint
        If the outcome is a time to an event.
    """

    values: Sequence[str]
    factors: Collection[str] = ()
    numbers: Collection[str] = ()
    risks: Sequence[str] = ()
    patient: str | None = None
    subgroups: Sequence[str] = ()
    codebook: Codebook = field(default_factory=Codebook)
    endpoint: Endpoint | None = None

    @property
    def times(self) -> tuple[str, ...]:
        """The columns that give the follow-up time. They are read with the outcome, and go no further."""
        return self.endpoint.time if self.endpoint and self.codebook.outcome in self.values else ()

    def for_models(self, terms: Iterable[Term], coding: Coding) -> Self:
        """With what the formulas' terms need of their variables, and with the listed levels."""
        uses = uses_of(terms)
        levels = {**self.codebook.levels, **coding.levels}
        levels |= {} if coding.outcome_levels is None else {coding.outcome: coding.outcome_levels}
        return replace(
            self,
            factors=[*self.factors, *(name for name, use in uses.items() if use is Use.FACTOR)],
            numbers=[*self.numbers, *(name for name, use in uses.items() if use is Use.NUMBER)],
            codebook=replace(self.codebook, levels=levels, outcome=coding.outcome),
        )


def read_rows(
    path: str, wanted: Wanted, read: Reader, *, headers: Mapping[str, str] | None = None, like: Rows | None = None
) -> Rows:
    """The file's columns as floats or text, indexed by their row numbers.

    `headers` gives the header of each column that goes by another name. A file that is read `like` the development
    data may lack the patient's id.
    """
    ids = [wanted.patient] if wanted.patient else []
    header = {name: (headers or {}).get(name, name) for name in [*wanted.values, *wanted.subgroups]}
    columns = list(dict.fromkeys([*header.values(), *wanted.times]))
    table = read(path, [*columns, *ids]) if like is None else read(path, columns, optional=ids)
    renamed = replace(
        table,
        stored=table.stored | {name: table.stored[own] for name, own in header.items()},
        orders=table.orders | {name: table.orders[own] for name, own in header.items() if own in table.orders},
    )
    rows = typed_rows(renamed, wanted, None if like is None else like.values)
    if wanted.patient and wanted.patient in table:
        patients = with_missing(table, wanted.patient, wanted.codebook).identifiers(wanted.patient)
        return replace(rows, patient=pd.Series(patients, rows.values.index, name=wanted.patient))
    return replace(rows, likely_ids=likely_ids(path, table, read))


def typed_rows(table: Table, wanted: Wanted, like: pd.DataFrame | None = None) -> Rows:
    """The wanted values and subgroups, each typed by `read_column`, or else as its namesake in `like` was."""
    columns = {}
    timing = None
    problems = Problems()
    if like is None:
        with problems.noted():
            require_declared_columns(table, wanted.codebook)
    for name in dict.fromkeys([*wanted.values, *wanted.subgroups]):
        with problems.noted():
            if wanted.endpoint and name == wanted.codebook.outcome:
                time, status = read_follow_up(table, name, wanted.endpoint, wanted.codebook)
                columns[name] = Column(status)
                timing = Timing(time, wanted.endpoint)
                continue
            columns[name] = _column(table, name, wanted, None if like is None else like.get(name))
    problems.raise_any()
    arrays = {name: _for_frame(column.values, table, name) for name, column in columns.items()}
    frame = pd.DataFrame(arrays, table.rows, copy=False)
    for name in wanted.risks:
        valid = frame[name].between(0, 1) | frame[name].isna()
        table.require(name, valid.to_numpy(), "is not a risk from 0 to 1. For 5%, write 0.05")
    return Rows(
        values=frame[list(dict.fromkeys(wanted.values))],
        subgroups=frame[list(wanted.subgroups)],
        risk_columns=wanted.risks,
        timing=timing,
        levels={name: column.levels for name, column in columns.items() if column.levels is not None},
        spellings={name: found for name in wanted.values if (found := spellings_of(table, name, columns[name].values))},
    )


def likely_ids(path: str, table: Table, read: Reader) -> list[str]:
    """The unused columns of the file that look like the id of patients who have several rows."""
    used = {table.headers[position] for position in table.positions.values()}
    named = [name for name in table.headers if name not in used and named_like_id(name)]
    named = [name for name in named if table.headers.count(name) == 1]
    if not named:
        return []
    try:
        # One used column comes along, so that the same rows of a REDCap export are read.
        others = read(path, named[:1], optional=[*named, *table.columns[:1]])
    except InputError:  # a fault in a column that nothing uses stops nothing
        return []
    codes = {name: others.stored[name][1] for name in named if name in others}
    return [name for name, own in codes.items() if repeats_like_id(own[others.filled(name)[own]])]


def _for_frame(values: np.ndarray, table: Table, name: str) -> np.ndarray | ExtensionArray:
    """pandas converts text row by row. Converting each distinct cell once is several times quicker."""
    if values.dtype != object or not len(values):
        return values
    distinct, codes = table.stored[name]
    row_of = np.zeros(len(distinct), dtype=np.int64)
    row_of[codes] = np.arange(len(codes))
    return pd.Series(values[row_of]).array.take(codes)


def _column(table: Table, name: str, wanted: Wanted, like: pd.Series | None) -> Column:
    codebook = wanted.codebook
    ids = [wanted.patient] if wanted.patient and wanted.patient in table else []
    if name == codebook.outcome:
        table = replace(table, orders={})  # a factor's levels may be in any order, but an outcome's must ascend
    if like is None:
        return read_column(table, name, _use(table, name, wanted), codebook, ids)
    if is_numeric(like) and name not in wanted.factors:
        return Column(read_column(table, name, Use.NUMBER, codebook, ids, span=(like.min(), like.max())).values)
    # A label takes the development data's spelling: one file's 8 is another's 008, and its 1 another's Yes.
    known = list(like.dropna().unique())
    codes, found = pd.factorize(read_column(table, name, Use.FACTOR, codebook, ids).values)
    places = [position_among(value, known) for value in found]
    labels = [value if place is None else known[place] for value, place in zip(found, places, strict=True)]
    if all(isinstance(label, float) for label in labels):
        return Column(np.array([*labels, np.nan])[codes])
    return Column(np.array([*map(as_text, labels), None], dtype=object)[codes])


def _use(table: Table, name: str, wanted: Wanted) -> Use:
    if name in wanted.numbers or name in wanted.risks:
        return Use.NUMBER
    if name in wanted.factors or name not in wanted.values or name in table.orders:
        return Use.FACTOR
    if name == wanted.codebook.outcome or len(table.stored[name][0]) > MAX_LEVELS:
        return Use.ANY
    # A plain Yes and No keep their words, so that the coefficient is named `smoker=Yes`.
    found = with_missing(table, name, wanted.codebook).distinct(name)
    words = sorted(cell.strip().lower() if isinstance(cell, str) else "" for cell in found)
    return Use.FACTOR if words in (["no", "yes"], ["n", "y"]) else Use.ANY
