"""What the columns of an analysis's tables of net benefit are, and how they follow from rounded counts."""

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, ratio
from netgain.core.frames import as_floats
from netgain.evaluation.verdicts import expected_loss
from netgain.release.declaration import Declaration
from netgain.release.net_benefit import COUNTS, VERDICT, Rounding, is_corrected, moved, plain, with_optimism
from netgain.release.recipes import beside_small_level

_LIMITS = ("lower", "upper")


def _in_policy(table: pd.DataFrame, opt_in: Floats, treat_all: Floats | float) -> Floats:
    """From a change in opt-in net benefit to that in the row's policy: opting out gains (opt-in - all) / odds."""
    thresholds = as_floats(table["threshold"])
    opt_out = np.nan_to_num(ratio((opt_in - treat_all) * (1 - thresholds), thresholds))
    return np.where(table["policy"] == "opt_out", opt_out, opt_in)


def _decision(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    own = Rounding.of(table, min_cell)
    shown = own.rounded
    treat_all = own.shift("treat_all")
    shift = _in_policy(table, own.shift("net_benefit"), treat_all)
    columns = moved(table, "net_benefit", shift, _LIMITS, _in_policy(table, own.step, 0))
    columns |= moved(table, "corrected", _in_policy(table, own.corrected_shift(is_corrected(table)), treat_all))
    if "net_benefit_km" in table:
        columns |= moved(table, "net_benefit_km", shift)
    best = np.where(table["policy"] == "opt_out", 1 - shown.prevalence, shown.prevalence)
    columns["standardised"] = ratio(columns["net_benefit"], best)
    columns["sensitivity"] = ratio(shown.tp, shown.prevalence)
    columns["specificity"] = plain(1 - ratio(shown.fp, 1 - shown.prevalence))
    return with_optimism(table.assign(**columns), "net_benefit", "corrected")


def _difference(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    own = Rounding.of(table, min_cell)
    shift = _in_policy(table, own.shift("net_benefit") - Rounding.of(table, min_cell, "_base").shift("net_benefit"), 0)
    columns = moved(table, "difference", shift, _LIMITS, _in_policy(table, own.step, 0))
    columns |= moved(table, "corrected", np.where(is_corrected(table), 0, shift))
    return with_optimism(table.assign(**columns), "difference", "corrected")


def _added_value(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    own = Rounding.of(table, min_cell)
    base = Rounding.of(table, min_cell, "_base")
    shift = own.shift("net_benefit") - base.shift("net_benefit")
    kept = is_corrected(table) & ~beside_small_level(table, min_cell)
    columns = moved(table, "corrected", np.where(kept, 0, shift), _LIMITS, np.where(kept, np.nan, own.step))
    gain = columns["corrected"]
    widening = ratio(columns["upper"] - columns["lower"], as_floats(table["upper"] - table["lower"]))
    columns["evpi"] = expected_loss(gain - as_floats(table["harm"]), as_floats(table["_se"]) * np.nan_to_num(widening))
    columns["evpi"][table["evpi"].isna()] = np.nan
    columns["tests_per_case"] = 1 / np.where(gain > 0, gain, np.nan)
    columns["mcid"] = base.mcid(table)
    columns |= moved(table, "perfect_gain", base.shift("perfect_gain"))
    columns |= moved(table, "estimate", shift)
    return with_optimism(table.assign(**columns), "estimate", "corrected")


def _updating(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """An update that was fitted keeps its corrected gain, and its net benefit moves with the one before."""
    own = Rounding.of(table, min_cell)
    before = Rounding.of(table, min_cell, "_base").shift("net_benefit")
    return table.assign(
        **moved(table, "before", before),
        **moved(table, "after", np.where(is_corrected(table, "_optimism"), before, own.shift("net_benefit"))),
    )


_PAIR = f"sample base model threshold {COUNTS}"

TABLES = {
    "verdict": VERDICT,
    "subgroup_verdict": VERDICT,
    "added_value": Declaration(
        labels=f"{_PAIR} subgroup level harm _se",
        estimates="estimate optimism corrected lower upper mcid tests_per_case evpi perfect_gain",
        findings="verdict mcid_rule direction",
        prepare=_added_value,
    ),
    "decision": Declaration(
        labels=f"sample policy strategy threshold {COUNTS}",
        estimates="sensitivity specificity net_benefit net_benefit_km lower upper standardised optimism corrected",
        curve="threshold",
        prepare=_decision,
    ),
    "decision_difference": Declaration(
        labels=f"{_PAIR} policy",
        estimates="difference lower upper optimism corrected",
        curve="threshold",
        prepare=_difference,
    ),
    "updating_decision": Declaration(
        labels=_PAIR, estimates="before after gain lower upper", findings="method", prepare=_updating
    ),
    "evpi": Declaration(labels="sample model threshold", estimates="validation development"),
}
