"""Descriptive tables of the columns in use, before incomplete rows are dropped."""

from typing import Any

import numpy as np
import pandas as pd

from netgain.core.frames import Tables, stacked
from netgain.core.named_arrays import is_numeric
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction.indices import gini_weights
from netgain.sample.sample import Sample
from netgain.survival.follow_up import STATUS_NAMES
from netgain.tables.cells import as_text

QUANTILES = {f"q{percent:02}": percent / 100 for percent in (5, 10, 25, 50, 75, 90, 95)}
_COLUMNS = ["variable", "n", "missing", "distinct", "info", "mean", "gmd", *QUANTILES, "lowest", "highest"]
_FEW_VALUES = 20
_EXTREMES = 5


def describe(sample: Sample, factors: frozenset[str] = frozenset()) -> Tables:
    """The tables `describe` and `frequencies`. `factors` names numeric columns that a model takes as factors."""
    rows = []
    frequencies = []
    for name, column in _worded(sample).items():
        counts = _counts(column, sample.levels.get(str(name), []))
        n = int(counts.sum())
        if len(counts) <= _FEW_VALUES or name in factors or name in sample.levels or not is_numeric(column):
            values = {"value": counts.index.to_numpy(dtype=object), "count": counts.to_numpy()}
            frequencies.append(pd.DataFrame({"variable": name, **values, "share": values["count"] / n}))
            is_level = name in factors or name in sample.levels or not is_numeric(column) or len(counts) <= 2
            frequencies[-1]["_is_level"] = is_level
        row: dict[str, Any] = {"variable": name, "n": n, "missing": len(column) - n, "distinct": len(counts)}
        row |= moments(counts, numeric=is_numeric(column))
        if is_numeric(column):
            row |= dict(zip(QUANTILES, np.nanquantile(column, list(QUANTILES.values())), strict=True))
            ends = {"lowest": counts.index[:_EXTREMES], "highest": counts.index[-_EXTREMES:]}
            row |= {end: " ".join(map(as_text, values)) for end, values in ends.items()}
        rows.append(row | {"_patients": n, "_counts": counts if len(counts) <= _FEW_VALUES else None})
    return {
        "describe": pd.DataFrame(rows, columns=[*_COLUMNS, "_patients", "_counts"]),
        "frequencies": stacked(frequencies, ["variable", "value", "count", "share"]),
    }


def _worded(sample: Sample) -> pd.DataFrame:
    """With a status of follow-up in words, since its codes are ours and not the user's."""
    if not isinstance(outcome := sample.outcome, TimeToEvent):
        return sample.everyone
    return sample.everyone.assign(**{outcome.name: sample.everyone[outcome.name].map(STATUS_NAMES)})


def _counts(column: pd.Series, order: list[object]) -> pd.Series:
    """Rows with each value: numbers ascending, and text in its listed order."""
    counts = column.value_counts(sort=False).sort_index()
    return counts if is_numeric(column) else counts.reindex(list(dict.fromkeys([*order, *counts.index])))


def moments(counts: pd.Series, *, numeric: bool) -> dict[str, float]:
    """`info` is the efficiency of a rank test on this column against one on a column without ties.

    `counts` are the rows with each value.
    """
    weights = counts.to_numpy(dtype=float)
    n = weights.sum()
    found = {"info": (1 - np.sum((weights / n) ** 3)) / (1 - 1 / n**2)}
    if numeric:
        values = counts.index.to_numpy(dtype=float)
        found |= {"mean": weights @ values / n, "gmd": gini_weights(weights) @ (values - values[0])}
    return found
