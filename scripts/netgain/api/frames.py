"""From a user's DataFrame to the `Rows` of an analysis, typed by the rules that type a file."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from netgain.errors import InputError, nearest
from netgain.limits import MAX_LEVELS
from netgain.sample.levels import Levels
from netgain.sample.reading import Wanted, typed_rows
from netgain.sample.repeats import named_like_id, repeats_like_id
from netgain.sample.rows import Coding, Rows
from netgain.tables.cells import decimal_marks
from netgain.tables.frames import table_of


def frame_rows(data: pd.DataFrame, wanted: Wanted, *, like: pd.DataFrame | None = None) -> Rows:
    """The wanted columns. A sample that is read `like` the development one may lack the patient's id."""
    ids = [wanted.patient] if wanted.patient and (wanted.patient in data or like is None) else []
    names = dict.fromkeys([*wanted.values, *wanted.subgroups])
    columns = {name: _column(data, name) for name in [*names, *ids, *wanted.times]}
    for name in names:
        if like is None and name not in (wanted.codebook.outcome, *wanted.numbers, *wanted.risks):
            columns[name] = _digits_as_factor(columns[name])
    chosen = pd.DataFrame({name: column.array for name, column in columns.items()}, data.index, copy=False)
    table = replace(table_of(chosen, "The data"), headers=[str(name) for name in data.columns])
    rows = typed_rows(table, wanted, like)
    if ids:
        return replace(rows, patient=data[wanted.patient])
    unused = (name for name in data.columns.drop_duplicates(keep=False) if name not in columns)
    return replace(rows, likely_ids=[n for n in unused if named_like_id(str(n)) and repeats_like_id(data[n].dropna())])


def frame_coding(
    data: pd.DataFrame,
    outcome: str,
    outcome_levels: Sequence[object] | None,
    event_level: object,
    levels: Levels | None,
    prevalence: float | None = None,
    *,
    survival: object = None,
) -> Coding:
    """An outcome that is an ordered categorical has its own order, unless another is given or it is a status."""
    column = _column(data, outcome)
    if outcome_levels is None and survival is None and column.dtype == "category" and column.cat.ordered:
        outcome_levels = list(column.cat.categories)
    return Coding(outcome, outcome_levels, event_level, levels or {}, prevalence)


def _column(data: pd.DataFrame, name: str) -> pd.Series:
    if (found := list(data.columns).count(name)) != 1:
        hint = " Rename all but one." if found else nearest(name, data.columns)
        raise InputError(f"The data have {found or 'no'} column{'s' * bool(found)} {name!r}.{hint}")
    return data[name]


def _digits_as_factor(column: pd.Series) -> pd.Series:
    """A few numbers that a frame holds as text were made text on purpose: they are labels."""
    if column.dtype == "category" or pd.api.types.infer_dtype(column) != "string":
        return column
    if not all(map(decimal_marks, column.iloc[:1].dropna())):  # most text shows at once that it is no number
        return column
    labels = column.dropna().unique()
    return column.astype("category") if len(labels) <= MAX_LEVELS and all(map(decimal_marks, labels)) else column
