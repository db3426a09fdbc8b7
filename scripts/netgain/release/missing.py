"""What the columns of the tables about missing values are. The cohort and each analysis of models have them."""

import numpy as np
import pandas as pd

from netgain.release.declaration import Declaration


def _rates(table: pd.DataFrame) -> dict[str, pd.Series]:
    derived = {"share": table["missing"] / table["_rows"]}
    for side in ("missing", "observed"):
        derived[f"event_rate_{side}"] = table[f"_events_{side}"] / table[f"_known_{side}"].replace(0, np.nan)
    return derived


def _shares(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The observed share of a level, and its SD. A number's mean and SD stay."""
    share = table["_with_level"] / table["_observed"]
    spread = (share * (1 - share)) ** 0.5
    return {"observed_mean": share.fillna(table["observed_mean"]), "observed_sd": spread.fillna(table["observed_sd"])}


def _common_patterns(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A rare pattern's name is itself about a few patients."""
    return table[table["rows"] >= min_cell]


def _large_groups(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return table.assign(_patients=table["rows"])


GAP_TABLES = {
    "missing": Declaration(
        labels="sample column method",
        counts="missing _rows _known_missing _known_observed",
        events="_events_missing _events_observed",
        descriptives="share",
        estimates="event_rate_missing event_rate_observed",
        derive=_rates,
    ),
    "missing_patterns": Declaration(labels="sample pattern", counts="rows", prepare=_common_patterns),
    "never_recorded": Declaration(labels="sample column by level", counts="rows", prepare=_large_groups),
    "imputation": Declaration(
        labels="sample column level kind",
        counts="_with_level _observed",
        descriptives="observed_mean observed_sd",
        estimates="imputed_mean imputed_sd drift",
        derive=_shares,
    ),
    "imputation_summary": Declaration(labels="sample imputations iterations", counts="rows incomplete complete"),
}
