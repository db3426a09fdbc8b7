"""What the columns of the clinical model's tables are."""

import numpy as np
import pandas as pd

from netgain.analyses.paper.release import EXHIBITS
from netgain.analyses.survival import release as survival_release
from netgain.core.frames import as_floats
from netgain.release.declaration import Declaration
from netgain.release.net_benefit import COUNTS, Rounding, moved, with_optimism
from netgain.release.recipes import event_rate_shift
from netgain.release.rounding import rounded_counts


def _performance(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Net benefit and the event rate follow the rounded counts, and so does a refit's mean risk, which is that rate."""
    own = Rounding.of(table, min_cell)
    fitted = "corrected" in table
    is_rate = table["metric"].isin(["prevalence", "mean_risk"] if fitted else ["prevalence"])
    rate_shift = np.where(is_rate, event_rate_shift(table, min_cell), 0)
    table = table.assign(**moved(table, "apparent", own.shift("net_benefit") + rate_shift))
    if not fitted:
        return table
    table = table.assign(**moved(table, "corrected", own.corrected_shift(np.array(True)) + rate_shift))
    return with_optimism(table, "apparent", "corrected")


def _calibration(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return table.assign(observed=table["observed"] + event_rate_shift(table, min_cell))


def _published_counts(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """The difference is rounded as a count of its own, so that a match with the paper stays one."""
    difference = as_floats(table["difference"])
    size = np.abs(difference)
    shown = np.where((size > 0) & (size < min_cell), np.nan, np.sign(difference) * rounded_counts(size, min_cell))
    return table.assign(difference=shown, _events=table["found"])


_PERFORMANCE = Declaration(
    labels=f"metric threshold {COUNTS}",
    estimates="apparent optimism corrected",
    withheld="resamples",
    prepare=_performance,
)

TABLES = {
    **survival_release.TABLES,
    **EXHIBITS,
    "coefficients": Declaration(
        labels="cause term published",
        estimates="estimate se_model se_robust df fmi lower upper odds_ratio hazard_ratio",
        findings="interval_method",
        withheld="resamples failed_resamples",
    ),
    "performance": _PERFORMANCE,
    "published_performance": _PERFORMANCE,
    "calibration": Declaration(
        labels="group", counts="admissions", estimates="observed predicted_*", prepare=_calibration
    ),
    "published_counts": Declaration(
        labels="term group published", events="found", findings="difference", prepare=_published_counts
    ),
}
