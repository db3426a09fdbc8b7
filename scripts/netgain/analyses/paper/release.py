"""What the columns of the paper's tables are. `models` and `baseline` both take these declarations."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.paper.competing import HAZARD_COLUMNS, TwoCauses, steps_table, table_steps
from netgain.analyses.paper.inputs import usual_range
from netgain.analyses.paper.table_one import CENSORED, EVERYONE, QUARTILES, shares_and_differences
from netgain.core.frames import by_model, named_groups
from netgain.release.declaration import PUBLIC, Declaration
from netgain.release.rounding import RISK_TOLERANCE, significant

_PIECES = (1, 2, 4, 8, 16, 32)


def _table_one(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """What is small among the events is blank among the non-events too, or the total would give it away."""
    by_outcome = table["group"] != EVERYONE
    is_known = by_outcome & (table["group"] != CENSORED)
    line = table.groupby(["sample", "variable", table["level"].astype(object).fillna("")]).ngroup()

    def is_small(size: pd.Series) -> pd.Series:
        among_outcomes = size.where(is_known).groupby(line).transform("min") < min_cell
        return (by_outcome & among_outcomes) | size.between(0, min_cell, inclusive="neither")

    too_few = is_small(table["_patients"])
    rare = too_few | is_small(table["count"]) | is_small(table["n"] - table["count"])
    has_gaps = table["missing"].groupby(line).transform("sum") > 0
    shown = {
        "n": table["n"].mask(too_few),
        "count": table["count"].mask(rare),
        "missing": table["missing"].mask(has_gaps & is_small(table["missing"])),
    }
    # Three digits of the moments of a few values would give their counts.
    for name in ("mean", "sd"):
        shown[name] = table[name].mask(table["_few_values"], significant(table[name], 2)).mask(too_few)
    for name, share in QUARTILES.items():
        shown[name] = table[name].mask(too_few | (min(share, 1 - share) * table["n"] < min_cell))
    return table.assign(**shown)


def _inputs(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Neither end of a range is the value of fewer than `min_cell` rows and those beyond them."""
    ends = [usual_range(own, min_cell) if isinstance(own, np.ndarray) else (np.nan, np.nan) for own in table["_sorted"]]
    low, high = np.transpose(ends)
    return table.assign(low=low, high=high)


def _cause_hazards(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A step is one patient's event, so the steps give way to a few straight pieces."""
    pieces = {name: _pieces(own["_causes"].iloc[0], min_cell) for name, own in named_groups(table, "model")}
    return by_model(pieces, HAZARD_COLUMNS)


def _pieces(causes: TwoCauses, min_cell: int) -> pd.DataFrame:
    """The fewest that keep every risk close, each resting on enough events of both causes. Else one blank row."""
    for count in _PIECES:
        events, competing = causes.events_in_pieces(count)
        if (events < min_cell).any() or ((competing > 0) & (competing < min_cell)).any():
            break
        table = steps_table(causes.pieces(count)).apply(significant)
        if causes.error_of_steps(table_steps(table)) <= RISK_TOLERANCE / 2:
            return table
    return pd.DataFrame(np.nan, index=[0], columns=HAZARD_COLUMNS)


EQUATION = Declaration(labels="sample model variable kind level transform", coefficients="knot coefficient")
RATIOS = Declaration(
    labels="model cause variable level reference_level",
    descriptives="value reference",
    estimates="*_ratio lower upper per_unit*",
)
EXHIBITS = {
    "table_one": Declaration(
        labels="sample group variable kind level _few_values",
        counts="n missing count",
        descriptives="share mean sd q?? smd",
        prepare=_table_one,
        derive=shares_and_differences,
    ),
    "odds_ratios": RATIOS,
    "equation": EQUATION,
    "further_equations": replace(EQUATION, labels=f"cause {EQUATION.labels}"),
    "cause_hazards": Declaration(labels="model _causes", estimates="*_before *_step", prepare=_cause_hazards),
    "inputs": Declaration(
        labels="model variable kind level event _sorted",
        descriptives="typical low high",
        findings="finite",
        prepare=_inputs,
    ),
}
TABLES = {"tripod": PUBLIC}
