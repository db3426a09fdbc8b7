"""The policy, applied to one table as its declaration says."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from netgain.core.arrays import Bools, Floats
from netgain.core.frames import as_floats
from netgain.release.declaration import GROUP_COLUMNS, Declaration
from netgain.release.rounding import fewest_digits, on_even_grid, rounded_counts, rounded_down, significant


def released(exact: pd.DataFrame, table: Declaration, min_cell: int) -> pd.DataFrame:
    """The copy of a table that may be shared.

    Parameters
    ----------
    exact
        The complete table, with the columns that only the policy sees.
    table
        What its columns are.
    min_cell
        The smallest count that may be shown. With 1, the table stays exact.

    Examples
    --------
    >>> sites = pd.DataFrame({"site": ["A", "B"], "n": [212, 3], "auc": [0.71234, 1.0], "_patients": [212, 3]})
    >>> released(sites, Declaration(labels="site", counts="n", estimates="auc"), 5)
      site     n    auc
    0    A   210  0.712
    1    B  <NA>    NaN
    """
    if min_cell == 1 or exact.empty:
        return table.visible(exact)
    frame = exact.reset_index(drop=True)
    if table.prepare:
        frame = table.prepare(frame, min_cell)
    frame = _rows_shown(frame, table, min_cell)
    if frame.empty:
        return table.visible(frame)
    if not table.by:
        return _applied(frame, table, min_cell)
    counts = frame[table.by].isin(table.count_rows.split())
    events = frame[table.by].isin(table.event_rows.split())
    parts = [
        (frame[counts], table.with_numbers_as("counts")),
        (frame[events], table.with_numbers_as("events")),
        (frame[~counts & ~events], table),
    ]
    return pd.concat([_applied(rows, own, min_cell) for rows, own in parts if len(rows)]).sort_index()


def _applied(exact: pd.DataFrame, table: Declaration, min_cell: int) -> pd.DataFrame:
    """Round the counts, derive from them, and only then blank and cut to three digits."""
    columns = {str(name): column for name, column in exact.items()}
    kinds = {name: table.kind(name) for name in columns}
    counts = {name: as_floats(columns[name]) for name, kind in kinds.items() if kind in ("counts", "events")}
    hidden = _hidden(counts, kinds, min_cell, len(exact))
    columns |= {
        name: pd.Series(rounded_counts(values, min_cell), exact.index, copy=False) for name, values in counts.items()
    }
    if table.derive:
        rounded = pd.DataFrame(columns, copy=False)
        columns |= {name: pd.Series(own, exact.index) for name, own in table.derive(rounded).items()}
    if table.coefficients:
        digits = exact["_risk_error"].map(cache(fewest_digits))
        columns |= {name: _to_digits(columns[name], digits) for name in table.coefficients.split()}
    shown = {name: _shown(columns[name], kinds[name], hidden[name]) for name in filter(table.shows, kinds)}
    return pd.DataFrame(shown, index=exact.index, copy=False)


def _rows_shown(frame: pd.DataFrame, table: Declaration, min_cell: int) -> pd.DataFrame:
    """A curve's even grid and named thresholds, and notes in the wording to share."""
    if table.curve:
        named = frame.loc[frame["_named"].astype(bool), table.curve]
        frame = frame[on_even_grid(frame[table.curve]) | frame[table.curve].isin(named)]
    if table.notes and "_shared" in frame:
        frame = frame[frame["_shared"].fillna("as it is") != ""]
        wording = frame["_shared"].astype(object)
        frame = frame.assign(**{column: wording.fillna(frame[column]) for column in table.notes.split()})
    if table.notes:
        frame = frame[~is_small(frame, min_cell)]
    return frame.reset_index(drop=True)


def is_small(frame: pd.DataFrame, min_cell: int) -> Bools:
    """The rows whose group has too few patients, events or non-events to show what depends on its outcomes."""
    sizes = {name: as_floats(frame[name]) for name in GROUP_COLUMNS if name in frame}
    return _any_under(sizes, GROUP_COLUMNS, min_cell, len(frame))


def _any_under(counts: Mapping[str, Floats], names: Iterable[str], min_cell: int, rows: int) -> Bools:
    """The rows in which one of these counts is under `min_cell`. A count that the table lacks sets no limit."""
    return np.any([np.zeros(rows, dtype=bool), *(counts[name] < min_cell for name in names if name in counts)], axis=0)


def _to_digits(column: pd.Series, digits: pd.Series) -> pd.Series:
    return pd.Series([significant([value], own)[0] for value, own in zip(column, digits, strict=True)], column.index)


def _hidden(counts: Mapping[str, Floats], kinds: Mapping[str, str], min_cell: int, rows: int) -> dict[str, Bools]:
    """The cells of each column that are left blank, judged on the exact `counts`."""
    few_patients = _any_under(counts, ["_patients"], min_cell, rows)
    small = _any_under(counts, GROUP_COLUMNS, min_cell, rows)

    def of_column(name: str, kind: str) -> Bools:
        if kind in ("labels", "notes", "withheld"):
            return np.full(rows, kind == "withheld")
        if kind == "events":
            return small | (counts[name] < min_cell)
        if kind == "counts":
            return few_patients | ((counts[name] < min_cell) & (counts[name] != 0))
        return few_patients if kind == "descriptives" else small

    return {name: of_column(name, kind) for name, kind in kinds.items()}


def _shown(column: pd.Series, kind: str, hidden: Bools) -> pd.Series | Floats | ExtensionArray:
    if kind in ("counts", "events"):
        return pd.array(np.where(hidden, np.nan, as_floats(column)), dtype="Int64")
    if kind in ("estimates", "descriptives"):
        return np.where(hidden, np.nan, significant(as_floats(column)))
    if kind == "p_values":
        return np.where(hidden, np.nan, rounded_down(as_floats(column)))
    return column.astype(object).mask(hidden) if hidden.any() else column
