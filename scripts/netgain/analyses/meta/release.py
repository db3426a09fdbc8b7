"""What the columns of a meta-analysis's tables are. They matter where the settings are a cohort's own sites."""

import numpy as np
import pandas as pd

from netgain.analyses.meta.intervals import observed
from netgain.release.declaration import Declaration
from netgain.release.rounding import rounded_counts

_COUNTS = "_tp _fp _event_count _non_event_count"
_POOLED = "estimate lower upper tau new_lower new_upper"


def _unnamed(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """The value that marks a handful of patients may be their own, such as an age or a town."""
    small = table["_patients"] < min_cell
    stand_in = "Group " + table["row"].astype(str)
    after_row = table.columns[list(table.columns).index("row") + 1 :]
    # The cohort's sites have one label column, after the joined one.
    return table.assign(**{name: table[name].mask(small, stand_in) for name in after_row[:2]})


def _is_small(table: pd.DataFrame, min_cell: int) -> pd.Series:
    return (table[["_patients", "_events", "_non_events"]] < min_cell).any(axis=1)


def _by_smallest_cell(table: pd.DataFrame) -> pd.DataFrame:
    """A site's posterior follows from its exact counts and gives them back, so each of the four must be large."""
    missed = table["_event_count"] - table["_tp"]
    cleared = table["_non_event_count"] - table["_fp"]
    return table.assign(
        _events=pd.concat([table["_events"], table["_tp"], missed], axis=1).min(axis=1),
        _non_events=pd.concat([table["_non_events"], table["_fp"], cleared], axis=1).min(axis=1),
    )


def _posteriors(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    table = _by_smallest_cell(_unnamed(table, min_cell))
    return table.assign(suppressed=_is_small(table, min_cell))


def _forest(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """What comes from the counts is derived from the rounded ones. What comes from the model needs large counts."""
    table = _unnamed(table, min_cell)
    small_site = _is_small(table, min_cell)
    small_cell = _is_small(_by_smallest_cell(table), min_cell)
    for part, columns in (("estimate", ["estimate"]), ("interval", ["lower", "upper"])):
        source = table[f"{part}_source"]
        hidden = small_site | (small_cell & (source == "model"))
        table = table.assign(**{name: table[name].mask(hidden) for name in columns})
        table[f"{part}_source"] = source.mask(hidden, "suppressed")
    return table


def _from_rounded_counts(table: pd.DataFrame) -> dict[str, pd.Series]:
    counts = table[_COUNTS.split()].to_numpy(dtype=float).T
    found = observed(counts, table["_threshold"].iloc[0], table["_interval"].iloc[0])
    derived = table[["estimate", "lower", "upper"]].copy()
    for metric, values in found.items():
        own = pd.DataFrame(values.T, table.index, derived.columns)
        is_metric = table["metric"] == metric
        derived.loc[is_metric & (table["estimate_source"] == "observed"), "estimate"] = own["estimate"]
        derived.loc[is_metric & (table["interval_source"] == "frequentist"), ["lower", "upper"]] = own
    return {**derived, "prevalence": table["_event_count"] / (table["_event_count"] + table["_non_event_count"])}


def _gain(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """Rounding four counts can move a gain as far as chance does, so its interval takes in two SDs of that too."""
    odds = table["threshold"] / (1 - table["threshold"])
    # Each count's rounding error has the variance min_cell²/12. Two count once, and two are weighted by the odds.
    rounding = min_cell * np.sqrt(2 * (1 + odds**2) / 12) / np.maximum(rounded_counts(table["n"], min_cell), 1)
    margin = np.hypot(table["upper"] - table["estimate"], 2 * rounding)
    return _unnamed(table, min_cell).assign(lower=table["estimate"] - margin, upper=table["estimate"] + margin)


def _gain_from_rounded_counts(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The interval moves with its estimate."""
    odds = table["threshold"] / (1 - table["threshold"])
    estimate = (table["_tp"] - table["_base_tp"] - odds * (table["_fp"] - table["_base_fp"])) / table["n"]
    return {name: table[name] - table["estimate"] + estimate for name in ("lower", "upper")} | {"estimate": estimate}


def _settings(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    def shown(key: str, value: object) -> object:
        if key == "refits_not_finite" and value:
            return "some"
        if key in ("rows_dropped", "admissions_without_site") and isinstance(value, int) and value:
            return int(rounded_counts(value, min_cell)) if value >= min_cell else None
        return value

    return table.assign(value=pd.Series(map(shown, table["key"], table["value"]), dtype=object))


# The label columns are named by the user, hence the "*".
TABLES = {
    "verdict": Declaration(
        labels="threshold converged",
        estimates="prob_useful gain lower upper pooled_gain pooled_lower pooled_upper",
        findings="verdict",
    ),
    "summary": Declaration(labels="quantity scope", estimates="mean sd median lower upper mcse"),
    "studies": Declaration(
        labels="* suppressed", events=_COUNTS, estimates="mean sd median lower upper", prepare=_posteriors
    ),
    "forest": Declaration(
        labels="* _threshold _interval",
        counts="n",
        events=_COUNTS,
        estimates="estimate lower upper prevalence",
        prepare=_forest,
        derive=_from_rounded_counts,
    ),
    "voi": Declaration(
        labels="quantity passed",
        estimates="value mcse sigma net_* interventions_avoided gain gain_*",
        findings="winner",
    ),
    "voi_centers": Declaration(
        labels="* suppressed",
        events=_COUNTS,
        estimates="net_benefit_model net_benefit_treat_all net_benefit_current net_benefit_with_information "
        "evpi_center mcse sigma_evpi sigma_strategy",
        findings="winner passed",
        prepare=_posteriors,
    ),
    "sites": Declaration(
        labels="*", counts="n dropped imputed", events="events", findings="never_recorded", prepare=_unnamed
    ),
    "performance": Declaration(
        labels="*", counts="n", events="events", estimates="estimate lower upper", prepare=_unnamed
    ),
    "pooled_performance": Declaration(labels="model measure sites", estimates=_POOLED),
    "gain": Declaration(
        labels="*",
        counts="n",
        events="_tp _fp _base_tp _base_fp",
        estimates="estimate lower upper",
        prepare=_gain,
        derive=_gain_from_rounded_counts,
    ),
    "added_value": Declaration(
        labels="threshold sites harm",
        estimates=f"{_POOLED} mcid perfect_gain tests_per_case",
        findings="mcid_rule verdict direction new_direction",
    ),
    "diagnostics": Declaration(labels="quantity scope passed", estimates="rhat ess_bulk ess_tail"),
    "settings": Declaration(labels="key value", prepare=_settings),
}
