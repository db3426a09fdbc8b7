"""What a sample is made from: a table's typed rows, and how they are to be coded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from netgain.core.arrays import Ints
from netgain.sample.follow_up import Timing
from netgain.sample.imputing import Imputing
from netgain.sample.levels import Levels, Spellings


@dataclass(frozen=True)
class Coding:
    """How the outcome and the factors are to be read.

    Attributes
    ----------
    outcome
        The outcome's column.
    outcome_levels, event_level
        Its values from the lowest, and the lowest that counts as the event.
    levels
        The order of each listed factor's levels.
    prevalence
        For case-control data, the population's share of events.
    imputing
        How gaps in predictors are filled. Without it, their rows are dropped.
    """

    outcome: str
    outcome_levels: Sequence[object] | None = None
    event_level: object = None
    levels: Levels = field(default_factory=dict)
    prevalence: float | None = None
    imputing: Imputing | None = None


@dataclass(frozen=True)
class Rows:
    """Every row of a table, as floats or text, under the index by which errors name it.

    Attributes
    ----------
    values, risk_columns
        The outcome and what the models read, and which of those columns are risks.
    patient, subgroups
        Ids of any kind, and the columns to score by.
    likely_ids
        Without a patient column, the file's unused columns that look like one.
    sites
        Further columns in whose levels, such as hospitals, a value may never have been recorded.
    levels
        The order of each factor's levels that the user or the file states, in the column's own form.
    timing
        For a time to an event. The outcome among `values` is then its coded status.
    origin
        The `row_numbers` of each, if these are not a file's rows in its order.
    """

    values: pd.DataFrame
    patient: pd.Series | None = None
    subgroups: pd.DataFrame | None = None
    risk_columns: Sequence[str] = ()
    likely_ids: Sequence[str] = ()
    sites: pd.DataFrame | None = None
    levels: Levels = field(default_factory=dict)
    spellings: Spellings = field(default_factory=dict)
    timing: Timing | None = None
    origin: pd.DataFrame | None = None


def row_numbers(in_sheet: Ints | pd.Index) -> pd.DataFrame:
    """`row` counts a table's data rows from 1, and `sheet_row` is the number that a spreadsheet shows."""
    return pd.DataFrame({"row": np.arange(len(in_sheet)) + 1, "sheet_row": in_sheet})
