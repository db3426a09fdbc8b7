"""What the columns of the decision curves' tables are."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, ratio
from netgain.core.frames import as_floats
from netgain.release.declaration import Declaration
from netgain.release.missing import GAP_TABLES
from netgain.release.net_benefit import COUNTS, VERDICT, Columns, Rounding, is_corrected, moved, with_optimism

_MEASURES = "net_benefit treat_all standardised tp_per_1000 fp_per_1000 flagged mcid"
_NEVER_NEGATIVE = ("tp_per_1000_lower", "fp_per_1000_lower", "flagged_lower", "mcid_lower")


def _with_limits(table: pd.DataFrame, measure: str, shift: Floats, step: Floats) -> Columns:
    return moved(table, measure, shift, (f"{measure}_lower", f"{measure}_upper"), step)


def _from_rounded_counts(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Expected cases are rounded like observed ones: along a curve, their steps too would show single profiles."""
    own = Rounding.of(table, min_cell)
    kept = is_corrected(table)
    columns = _with_limits(table, "net_benefit", own.corrected_shift(kept), np.where(kept, np.nan, own.step))
    for end in ("", "_lower", "_upper"):
        standardised = ratio(columns[f"net_benefit{end}"], own.rounded.prevalence)
        columns[f"standardised{end}"] = np.where(np.isnan(own.step), table[f"standardised{end}"], standardised)
    columns |= moved(table, "apparent", own.shift("net_benefit"))
    columns |= _with_limits(table, "treat_all", own.shift("treat_all"), own.step)
    columns |= _with_limits(table, "flagged", own.shift("flagged"), own.step)
    columns |= _with_limits(table, "tp_per_1000", 1000 * own.shift("tp"), 1000 * own.step)
    columns |= _with_limits(table, "fp_per_1000", 1000 * own.shift("fp"), 1000 * own.step)
    columns |= moved(table, "perfect_gain", own.shift("perfect_gain"))
    columns |= _mcid(table, own)
    columns |= {name: np.maximum(columns[name], 0) for name in _NEVER_NEGATIVE}
    columns["flagged_upper"] = np.minimum(columns["flagged_upper"], 1)
    return with_optimism(table.assign(**columns), "apparent", "net_benefit")


def _mcid(table: pd.DataFrame, own: Rounding) -> Columns:
    """At a named threshold, the expected MCID is the one that markers are judged by, and keeps its three digits."""
    kept = table["_named"].to_numpy(dtype=bool) & ~table["scenario"].str.endswith("observed").to_numpy()
    mcid = as_floats(table["mcid"])
    for_each_case = np.nan_to_num(ratio(mcid, own.exact.tp), nan=1).clip(0.01, 1)
    step = np.where(kept, np.nan, own.step * for_each_case)
    return _with_limits(table, "mcid", np.where(kept, 0, own.mcid(table) - mcid), step)


_SCENARIOS = Declaration(
    labels=f"scenario threshold {COUNTS}",
    estimates=f"{_MEASURES} *_lower *_upper apparent optimism perfect_gain",
    findings="mcid_rule",
    withheld="resamples",
    prepare=_from_rounded_counts,
)

TABLES = {
    "verdict": VERDICT,
    "complete_cases_verdict": VERDICT,
    "imputation_summary": GAP_TABLES["imputation_summary"],
    "summary": _SCENARIOS,
    "curves": replace(_SCENARIOS, curve="threshold"),
    "recalibration": Declaration(
        labels="model", estimates="calibration_slope oe_ratio intercept slope", findings="action"
    ),
}
