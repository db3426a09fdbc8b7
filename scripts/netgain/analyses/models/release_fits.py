"""What the columns are in the tables that describe a sample and its fits. Sum scores have these too."""

import numpy as np
import pandas as pd

from netgain.analyses.models.describe import QUANTILES, moments
from netgain.core.arrays import ratio
from netgain.release.declaration import Declaration
from netgain.release.recipes import distinct_values_rounded
from netgain.release.rounding import rounded_counts


def _describe(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """The moments of a few values are equations in their counts, and an outer quantile is nearly an extreme."""
    table = distinct_values_rounded(table, min_cell)
    for row, counts, mean in zip(table.index, table["_counts"], table["mean"], strict=True):
        if isinstance(counts, pd.Series) and counts.sum() >= min_cell:
            rounded = pd.Series(rounded_counts(counts, min_cell), counts.index)
            found = moments(rounded, numeric=pd.notna(mean)) if rounded.any() else {}
            table.loc[row, ["info", "mean", "gmd"]] = [found.get(name, np.nan) for name in ("info", "mean", "gmd")]
    inner = {name: table[name].where(min(q, 1 - q) * table["n"] >= min_cell) for name, q in QUANTILES.items()}
    return table.assign(**inner)


def _frequencies(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A rare level keeps its name. A rare value of a measurement is someone's own, and loses its row."""
    total = table.groupby("variable")["count"].transform("sum")
    share = ratio(rounded_counts(table["count"], min_cell), rounded_counts(total, min_cell))
    return table.assign(share=share)[table["_is_level"].astype(bool) | (table["count"] >= min_cell)]


def without_signs_of_separation(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Whether a fit is separated says whether the few patients of its `_smallest` group all had one outcome."""
    signs = table.columns.intersection(["status", "separated", "max_gradient"])
    return table.assign(**{name: table[name].mask(table["_smallest"] < min_cell) for name in signs})


TABLES = {
    "describe": Declaration(
        labels="variable distinct _counts",
        counts="n missing",
        descriptives="info mean gmd q??",
        withheld="lowest highest",
        prepare=_describe,
    ),
    "frequencies": Declaration(
        labels="variable value _is_level", counts="count", descriptives="share", prepare=_frequencies
    ),
    "samples": Declaration(labels="sample event repeated", counts="rows_read n_dropped n patients", events="events"),
    "fit": Declaration(
        labels="model cause df event _smallest",
        events="events",
        counts="n n_dropped patients",
        estimates="lr_chi2 p deviance max_gradient aic r2 r2_* n_effective "
        "brier c dxy gamma tau_a g gr gp risk_variance",
        findings="status separated",
        prepare=without_signs_of_separation,
    ),
    "coefficients": Declaration(labels="model cause term", estimates="estimate se z p df fmi"),
    "warnings": Declaration(notes="warning"),
}
