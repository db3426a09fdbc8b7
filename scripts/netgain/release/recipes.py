"""Ways to `prepare` and `derive` that several sections' declarations share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netgain.core.arrays import Bools, Floats, ratio
from netgain.core.frames import as_floats, stacked
from netgain.release.policy import is_small
from netgain.release.rounding import DIGITS, round_multiples, rounded_counts, significant

_FEW_VALUES = 20
_FEWEST_POINTS = 12


def distinct_values_rounded(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Round the column `distinct` above 20, where the number of distinct values comes close to that of the rows."""
    distinct = table["distinct"]
    rounded = rounded_counts(distinct, min_cell).astype(int)
    return table.assign(distinct=distinct.where(distinct <= _FEW_VALUES, rounded))


def event_rate_shift(table: pd.DataFrame, min_cell: int) -> Floats:
    """What rounding the counts adds to the event rate of each row's group."""
    events = as_floats(table["_events"])
    rows = events + as_floats(table["_non_events"])
    return ratio(rounded_counts(events, min_cell), rounded_counts(rows, min_cell)) - ratio(events, rows)


def beside_small_level(table: pd.DataFrame, min_cell: int) -> Bools:
    """The rows of each subgroup that has a blank level, which the whole sample less its other levels would show."""
    if "subgroup" not in table:
        return np.zeros(len(table), dtype=bool)
    small = pd.Series(is_small(table, min_cell), table.index)
    return small.groupby([table["sample"], table["subgroup"]]).transform("any").to_numpy()


def on_round_grid(
    table: pd.DataFrame, min_cell: int, *, x: str, along: Sequence[str], by: Sequence[str]
) -> pd.DataFrame:
    """Each smooth curve at round values of `x`, and only where `min_cell` rows lie at or beyond the point.

    An even grid between two patients' values shows those values, however many of its points are left out.

    Parameters
    ----------
    table
        With `_beyond`, as `core.arrays.rows_beyond` gives it. Rows in which that is empty are kept as they are.
    along
        The columns to interpolate. Any other takes its value from the nearest point.
    by
        The columns that tell the curves apart.
    """
    parts = []
    for _, curve in table.groupby(list(by), sort=False):
        smooth = curve["_beyond"].notna().all()
        parts.append(_interpolated(curve, min_cell, x, along) if smooth else curve)
    return stacked(parts, list(table.columns))


def _interpolated(curve: pd.DataFrame, min_cell: int, x: str, along: Sequence[str]) -> pd.DataFrame:
    inside = curve[curve["_beyond"] >= min_cell]
    old = as_floats(inside[x])
    if not len(old) or old[0] == old[-1]:
        return inside.assign(**{x: significant(old)})
    new = _round_values(old[0], old[-1], len(curve))
    nearest = np.searchsorted((old[1:] + old[:-1]) / 2, new)
    between = {name: np.interp(new, old, as_floats(inside[name])) for name in along}
    return inside.iloc[nearest].assign(**{x: new}, **between)


def _round_values(low: float, high: float, most: int) -> Floats:
    """Up to `most` multiples of 1, 2 or 5 times a power of ten; with three digits each, if that leaves enough."""
    finest = (high - low) / max(most - 1, 1)
    last_digit = 10.0 ** (np.floor(np.log10(max(abs(low), abs(high)))) - DIGITS + 1)
    if (high - low) / last_digit > _FEWEST_POINTS:
        finest = max(finest, last_digit)
    return round_multiples(low, high, finest)
