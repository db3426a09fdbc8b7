"""The allow-list: the only columns of an export that go any further, each under its treatment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from netgain.analyses.cohort.pseudonyms import pseudonyms
from netgain.analyses.cohort.settings_typed import FlagCondition, Layout
from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import Problems, warn
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.regression.formula import parse_formula
from netgain.sample.codebook import Codebook
from netgain.sample.columns import Column, Use, read_column, require_declared_columns, uses_of, with_missing
from netgain.sample.follow_up import read_follow_up
from netgain.sample.labels import meaning
from netgain.tables.cells import Labelled, as_code
from netgain.tables.table import Objects, Table

_TOP_AGE = 90
_MEASURED = 10  # more distinct numbers than this are a measurement, not a mistyped yes/no


@dataclass(frozen=True)
class Extract:
    """One row per row of the export, free of identifiers. `rows` are their numbers in the sheet.

    `coded` names the columns of `kept` that hold pseudonyms. A factor whose levels have a stated order is a
    categorical. A flag is missing where a blank cell leaves it open. For a time-to-event outcome, `outcome` says
    whether the event was seen by the horizon, and `timed` has the follow-up: 0 and censored where it is missing.
    """

    place: str
    rows: Ints
    ids: pd.DataFrame
    outcome: Floats
    predictors: pd.DataFrame
    flags: pd.DataFrame
    kept: pd.DataFrame
    coded: list[str]
    imputes: bool = False
    timed: TimeToEvent | None = None

    @property
    def outcomes(self) -> pd.DataFrame:
        """`outcome`, with the time and the status if there are any."""
        columns = {"outcome": self.outcome}
        if self.timed:
            own = {"follow_up_time": self.timed.follow_up.time, "follow_up_status": self.timed.follow_up.status}
            columns |= {name: np.where(np.isnan(self.outcome), np.nan, values) for name, values in own.items()}
        return pd.DataFrame(columns)

    @property
    def complete(self) -> Bools:
        """The rows that can be used: those with the outcome and, unless gaps are imputed, every predictor."""
        return ~np.isnan(self.outcome) & (self.predictors.notna().all(axis=1).to_numpy() | self.imputes)

    def frame(self) -> pd.DataFrame:
        own = pd.DataFrame({"row": self.rows, **self.ids})
        return pd.concat([own, self.outcomes, self.predictors, self.flags, self.kept], axis=1)


def extract(table: Table, layout: Layout, key: bytes) -> Extract:
    """Read and treat the listed columns. Every fault that is found is reported at once."""
    codebook = layout.codebook
    formula = parse_formula(layout.formula or "1")
    uses = uses_of((*formula.terms, *formula.offsets))
    problems = Problems()
    ids = {}
    predictors = {}
    flags = {}
    kept = {}
    with problems.noted():
        require_declared_columns(table, codebook)
    with problems.noted():
        outcome, timed = _outcome(table, layout)
    for name, column in layout.predictors.items():
        with problems.noted():
            predictors[name] = _predictor(table, column, uses.get(name), layout)
    for role, column in layout.id_columns.items():
        with problems.noted():
            ids[role] = pseudonyms(with_missing(table, column, codebook).identifiers(column), key, role)
    for name, conditions in layout.flags.items():
        with problems.noted():
            flags[name] = _flag(table, name, conditions, codebook)
    if layout.date:
        with problems.noted():
            kept["year"] = _treated(table, layout.date, "year", layout, key)
    for column, treatment in layout.keep.items():
        with problems.noted():
            kept[column] = _treated(table, column, treatment, layout, key)
    problems.raise_any()

    framed = partial(pd.DataFrame, index=range(len(table)), copy=False)
    result = Extract(
        place=table.place,
        rows=table.rows,
        ids=framed(ids),
        outcome=outcome,
        predictors=framed(predictors),
        flags=framed(flags),
        kept=framed(kept),
        coded=[column for column, treatment in layout.keep.items() if treatment == "code"],
        imputes=layout.incomplete == "impute",
        timed=timed,
    )
    _require_ids(table, layout, result)
    return result


def _require_ids(table: Table, layout: Layout, extracted: Extract) -> None:
    """A row with gaps may lack its patient, if another row of its admission names one."""
    ids = extracted.ids
    for role, column in layout.id_columns.items():
        absent = ids[role].isna().to_numpy() & extracted.complete
        if role == "patient" and layout.admission and absent.any():
            named = ids["admission"][ids[role].notna() & ~np.isnan(extracted.outcome)]
            absent &= ~(ids["admission"].isin(named) & extracted.predictors.isna().any(axis=1)).to_numpy()
        table.require(column, ~absent, f"is missing. Every included row needs its {role} id")


def _outcome(table: Table, layout: Layout) -> tuple[Floats, TimeToEvent | None]:
    if not (endpoint := layout.survival):
        return np.asarray(read_column(table, layout.outcome, Use.YES_NO, layout.codebook).values, dtype=float), None
    time, status = read_follow_up(table, layout.outcome, endpoint, layout.codebook)
    timed = TimeToEvent.of(layout.outcome, np.nan_to_num(time), np.nan_to_num(status), endpoint)
    return np.where(np.isnan(time), np.nan, timed.event), timed


def _predictor(table: Table, column: str, use: Use | None, layout: Layout) -> Floats | Objects | pd.Categorical:
    """Where no formula names it, a column of a few numbers is more likely a mistyped yes/no, or codes, than a count."""
    typed = read_column(table, column, use or Use.ANY, layout.codebook, layout.ids)
    if use is None and typed.levels is None and typed.values.dtype == float:
        numbers = np.asarray(typed.values, dtype=float)
        stray = ~np.isin(numbers, [0, 1]) & ~np.isnan(numbers)
        if len(np.unique(numbers[~np.isnan(numbers)])) <= _MEASURED:
            problem = (
                "is not yes or no. A code for missing goes under cohort.missing, and other codes for yes and no "
                "under cohort.yes_words and no_words. Categories and counts need baseline.formula"
            )
            table.require(column, ~stray, problem)
    return _ordered(typed)


def _ordered(column: Column) -> Floats | Objects | pd.Categorical:
    return column.values if column.levels is None else pd.Categorical(column.values, column.levels)


def _flag(table: Table, name: str, conditions: Sequence[FlagCondition], codebook: Codebook) -> pd.Series:
    """True where every condition holds, false where one fails, and otherwise missing."""
    flag = pd.Series(True, range(len(table)), dtype="boolean")
    for condition in conditions:
        flag &= _meets(with_missing(table, condition.column, codebook), codebook, condition)
    if not flag.any():
        warn(f"cohort.flags.{name} is true in no row of {table.place}. Check its columns and values.")
    return flag


def _meets(table: Table, codebook: Codebook, condition: FlagCondition) -> pd.Series:
    column = condition.column
    equals = condition.equals
    if equals is None:
        return pd.Series(table.present(column) == condition.present)
    words = dict.fromkeys(map(str.casefold, codebook.cells("yes_words", column)), 1.0)
    words |= dict.fromkeys(map(str.casefold, codebook.cells("no_words", column)), 0.0)

    def sense(cell: object) -> object:
        return words.get(as_code(cell).casefold(), meaning(cell))

    # A value that the column holds as written matches nothing else, so that 010 leaves 10 alone.
    written = set(map(as_code, table.distinct(column)))
    exact = {as_code(value) for value in equals}
    padded = {text for text in written if text.startswith("0") and text.isdecimal() and text != "0"}
    alike = {sense(value) for value in equals if not (padded and as_code(value) in written)}

    def matches(cell: object) -> bool:
        by_code = isinstance(cell, Labelled) and as_code(float(cell)) in exact
        return by_code or as_code(cell) in exact or sense(cell) in alike

    return pd.Series(table.parse(column, matches), dtype="boolean")


def _treated(
    table: Table, column: str, treatment: str, layout: Layout, key: bytes
) -> Floats | Objects | pd.Categorical:
    codebook = layout.codebook
    if treatment == "value":
        return _ordered(read_column(table, column, Use.ANY, codebook, layout.ids))
    if treatment == "age":
        return np.minimum(
            read_column(table, column, Use.NUMBER, replace(codebook, levels={}), layout.ids).values, _TOP_AGE
        )
    if treatment == "code":
        return pseudonyms(with_missing(table, column, codebook).identifiers(column), key, "code")
    dates = with_missing(table, column, codebook).dates(column, layout.date_format)
    if treatment == "year":
        return np.where(np.isnat(dates), np.nan, dates.astype("datetime64[Y]").astype(float) + 1970)
    admitted = with_missing(table, str(layout.date), codebook).dates(str(layout.date), layout.date_format)
    return (dates - admitted) / np.timedelta64(1, "D")
