"""Picking and naming rows of the published tables, for figures and the report."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from netgain.analyses.layer.plan import AXES
from netgain.core.frames import like_the_first
from netgain.labels import label

TRUTHS = {
    "mean": "pooled effects",
    "predictive": "effects in a new population",
    "median": "median effects",
    "upper": "upper-limit effects",
}
SAME = "as the headline"


def where(rows: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows that have those values; a list means any of them."""
    for column, value in values.items():
        rows = rows[rows[column].isin(value if isinstance(value, list) else [value])]
    return rows


def first_of(rows: pd.DataFrame, *free: str) -> pd.DataFrame:
    """The rows of the first variant and comparator, but with every value of the `free` columns."""
    fixed = [column for column in ("scenario", *AXES, "comparator") if column in rows and column not in free]
    return like_the_first(rows, fixed)


def variant_labels(rows: pd.DataFrame, always: Sequence[str] = ()) -> pd.Series:
    """Each row's variant in words, by the columns that differ among the rows."""
    columns = [c for c in (*AXES, "comparator") if c in rows and (c in always or rows[c].nunique() > 1)]
    words = (", ".join(_phrase(column, row[column]) for column in columns) for row in rows.to_dict("records"))
    return pd.Series(list(words), index=rows.index, dtype="str")


def departures(rows: pd.DataFrame, headline: pd.Series) -> list[str]:
    """How each row's variant differs from the headline's."""
    columns = [column for column in (*AXES, "comparator") if column in rows]
    return [
        ", ".join(_phrase(column, row[column]) for column in columns if row[column] != headline[column]) or SAME
        for row in rows.to_dict("records")
    ]


def _phrase(column: str, value: str) -> str:
    if column == "truth":
        return TRUTHS[value]
    form = {"panel": "markers: {}", "scheme": "{} scheme", "scale": "effects × {}", "comparator": "against {}"}
    if (column, value) == ("modifier", "none"):
        return "no modifier"
    return form.get(column, "{}").format(label(value) if column != "scale" else value)
