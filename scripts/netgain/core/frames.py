"""Small things done to result tables everywhere."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats

Tables = dict[str, pd.DataFrame]


def stacked(tables: Iterable[pd.DataFrame], columns: Sequence[str] = ()) -> pd.DataFrame:
    """One under another; with no rows at all, only a header of `columns`."""
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=list(columns))


def with_first(table: pd.DataFrame, column: str, value: str | float | None) -> pd.DataFrame:
    """`table` with a constant column in front."""
    return table.assign(**{column: value})[[column, *table.columns]]


def by_model(tables: Mapping[str, pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """One table with the model's name first."""
    return stacked((with_first(table, "model", name) for name, table in tables.items()), ["model", *columns])


def named_groups(table: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each name in a column of text with its rows, in order of appearance."""
    return ((str(name), rows) for name, rows in table.groupby(column, sort=False))


def row_with_most(table: pd.DataFrame, values: pd.Series) -> pd.Series:
    """The first row at which `values`, one for each row, are largest."""
    return table.iloc[values.argmax()]


def like_the_first(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """The rows that have the first row's value in each of these columns."""
    same = np.ones(len(table), dtype=bool)
    for name in columns:
        values = np.asarray(table[name])
        same &= values == values[:1]
    return table[same]


def as_floats(column: pd.Series) -> Floats:
    """With NaN for whatever is missing."""
    if column.dtype == float:
        return column.to_numpy()
    return pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
