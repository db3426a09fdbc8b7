"""What the columns of the kinetics tables are. A group is a stratum, or one biomarker within it."""

import numpy as np
import pandas as pd

from netgain.release.declaration import Declaration

_FIT = "stratum model"
_QUANTILES = "q2_5 q25 median q75 q97_5 lower upper"
_DIAGNOSTICS = "mcse_mean ess_bulk ess_tail rhat"
_STEPS = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 9)
_ROUND_DAYS = np.append(0, np.outer(10.0 ** np.arange(-2, 6), _STEPS).round(3))
_LAST_DAYS = np.append(0, np.outer(10.0 ** np.arange(-2, 6), (1, 1.5, 2, 3, 5, 7)).round(3))


def _on_round_days(curves: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Days that the user did not name end on the last visit of one subject. So those curves go on round days."""
    if curves["_named"].all():
        return curves
    days = np.unique(curves["time_days"])
    last = _LAST_DAYS[days[-1] >= _LAST_DAYS][-1]
    shown = _ROUND_DAYS[((days[:2].max() <= _ROUND_DAYS) | (_ROUND_DAYS == 0)) & (last >= _ROUND_DAYS)]
    levels = [column for column in _QUANTILES.split() if column in curves]
    parts = []
    for _, curve in curves.groupby(["stratum", "model", "kind", "biomarker"], sort=False):
        between = {column: np.interp(shown, curve["time_days"], curve[column]) for column in levels}
        parts.append(curve.iloc[[0] * len(shown)].assign(time_days=shown, **between))
    return pd.concat(parts, ignore_index=True)


def _of_large_groups(notes: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return notes[~(notes["_patients"] < min_cell)]


_CURVES = Declaration(labels=f"{_FIT} kind biomarker time_days", estimates=_QUANTILES, prepare=_on_round_days)

TABLES = {
    "data_summary": Declaration(labels="stratum biomarker", counts="n_*", withheld="first_day last_day"),
    "priors": Declaration(labels=f"{_FIT} prior biomarker parameter", descriptives="value"),
    "prior_curves": _CURVES,
    "prior_checks": Declaration(labels=f"{_FIT} biomarker check", descriptives="share"),
    "population": Declaration(
        labels=f"{_FIT} quantity biomarker parameter",
        estimates=f"mean sd {_QUANTILES} {_DIAGNOSTICS}",
        findings="converged",
    ),
    "covariance": Declaration(labels=f"{_FIT} matrix row column", estimates=f"mean {_QUANTILES}"),
    "curve_parameters": Declaration(
        labels=f"{_FIT} kind biomarker parameter",
        estimates=f"{_QUANTILES} {_DIAGNOSTICS}",
        findings="converged seen",
    ),
    "curves": _CURVES,
    "new_subject_draws": Declaration(labels=f"{_FIT} draw biomarker", estimates="y0 y1 t1 alpha rho"),
    "diagnostics": Declaration(
        labels=f"{_FIT} chains warmup draws",
        counts="n_re_exposed",
        estimates="*max_rhat *min_ess_bulk min_ess_tail",
        findings="worst_quantity converged curves_converged reached_aim noise",
    ),
    "comparison": Declaration(
        labels=_FIT, counts="n_unreliable", estimates="elpd elpd_se elpd_diff diff_se", findings="preferred quoted"
    ),
    "recovery": Declaration(
        labels=f"{_FIT} quantity biomarker parameter truth", estimates=_QUANTILES, findings="covered converged"
    ),
    "notes": Declaration(notes="note", prepare=_of_large_groups),
}
