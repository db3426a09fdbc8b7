"""What the columns of an analysis's tables are, and its equations as they may be shared."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from netgain.analyses.models import release_decisions, release_fits
from netgain.analyses.paper.release import EQUATION, EXHIBITS
from netgain.analyses.survival import release as survival_release
from netgain.core.arrays import ratio
from netgain.prediction.digits import risk_error, shortened
from netgain.prediction.export import equations_file
from netgain.prediction.model import Model
from netgain.release.declaration import Declaration
from netgain.release.missing import GAP_TABLES
from netgain.release.recipes import beside_small_level, event_rate_shift, on_round_grid
from netgain.release.rounding import RISK_TOLERANCE, fewest_digits, significant

_EFFECTS = [f"{measure}{end}" for measure in ("risk", "odds_ratio", "hazard_ratio") for end in ("", "_lower", "_upper")]


def equations_text(models: Mapping[str, Model], min_cell: int, *, simulated: bool) -> str:
    """equations.txt, with the digits of equation.csv. A model with a blank coefficient there is left out."""
    if min_cell == 1 or any(len(model.causes) > 1 for model in models.values()):
        return equations_file(models, simulated=simulated)
    shown = {name: model for name, model in models.items() if min(model.support.least().values()) >= min_cell}
    short = {
        name: shortened(model.equation, fewest_digits(partial(risk_error, model.equation, model.sample.cells)))
        for name, model in shown.items()
    }
    notes = [f"# Rounded for sharing: each risk is within {RISK_TOLERANCE} of the exact equation's."]
    notes += [
        f"# Model {name!r} is left out: a coefficient rests on fewer than {min_cell} patients, events or non-events."
        for name in models
        if name not in shown
    ]
    return "\n".join(notes) + "\n\n" + equations_file(shown, simulated=simulated, shortened=short)


def _renumbered(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return table.assign(point=table.groupby(by).cumcount() + 1)


def _effects(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A measurement's curve goes on round values. One of a few values keeps those that are not extremes."""
    by = ["model", "variable"]
    even = table["_even"].astype(bool)
    medians = significant(table["reference"].where(even).astype(float))
    table = table.assign(reference=table["reference"].mask(even, medians))
    table = table[even | ~(table["_beyond"] < min_cell)]
    # A range that the user gave shows no patient's value, but goes on round values all the same.
    table = table.assign(_beyond=table["_beyond"].fillna(np.inf).where(even))
    return _renumbered(
        on_round_grid(table, min_cell, x="value", along=[name for name in _EFFECTS if name in table], by=by), by
    )


def _risk_difference(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    by = ["base", "model", "quantile"]
    return _renumbered(on_round_grid(table, min_cell, x="base_risk", along=["difference"], by=by), by)


def _lowess(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return on_round_grid(table, min_cell, x="predicted", along=["apparent", "corrected"], by=["model"])


def _calibration_curve(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """With a few distinct risks, the curve is each one's event rate."""
    shift = np.where(table["_beyond"].isna(), event_rate_shift(table, min_cell), 0)
    table = table.assign(observed=table["observed"] + shift)
    return on_round_grid(table, min_cell, x="predicted", along=["observed", "lower", "upper"], by=["sample", "model"])


def _performance(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A blank level's events are the whole sample's less the other levels', so those must not show theirs.

    Their observed over expected events follow the rounded event rate, the calibration intercept keeps its proportion
    to the log of that, and their other measures have two digits.
    """
    beside = beside_small_level(table, min_cell)
    rate = table["_events"] / (table["_events"] + table["_non_events"])
    factor = ratio(rate + event_rate_shift(table, min_cell), rate)
    group = [table[key] for key in ("sample", "model", "subgroup", "level")]
    with np.errstate(all="ignore"):
        log_ratio = np.log(table["estimate"].where(table["measure"] == "oe_ratio").groupby(group).transform("first"))
        proportion = (table["estimate"] / log_ratio).where(log_ratio.abs() > 1e-6, 1 / (1 - rate))
        intercept_shift = proportion * np.log(factor)
    shown = {}
    for name in ("estimate", "lower", "upper", "corrected"):
        values = table[name].astype(float)
        followed = {"oe_ratio": values * factor, "calibration_intercept": values + intercept_shift}
        choices = [table["measure"].isin(["n", "events"]), *(table["measure"] == measure for measure in followed)]
        coarse = np.select(choices, [values, *followed.values()], significant(values, 2))
        shown[name] = np.where(beside, coarse, values)
    return _without_slopes(table.assign(**shown), min_cell)


def _differences(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    beside = beside_small_level(table, min_cell)
    shown = {name: table[name].mask(beside, significant(table[name], 2)) for name in _MEASURES.split()}
    return _without_slopes(table.assign(**shown), min_cell)


def _without_slopes(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A separated fit has no slope, so a slope would say that the few patients of its `_smallest` group differ."""
    columns = table.columns.intersection([*_MEASURES.split(), "finding"])
    return table.assign(**{name: table[name].mask(table["_smallest"] < min_cell) for name in columns})


_MEASURES = "estimate lower upper optimism corrected"

TABLES = {
    **release_fits.TABLES,
    **survival_release.TABLES,
    **release_decisions.TABLES,
    **GAP_TABLES,
    **EXHIBITS,
    "complete_cases_verdict": release_decisions.TABLES["verdict"],
    "complete_cases_added_value": release_decisions.TABLES["added_value"],
    "knots": Declaration(labels="model variable knot transform", descriptives="value"),
    "updated_equation": EQUATION,
    # An empty bin is blank like a small one. Otherwise the outermost blank would be one patient's risk.
    "risk_histogram": Declaration(labels="model bin_lower bin_upper", events="count"),
    "risks_by_outcome": Declaration(labels="sample model bin_lower bin_upper", events="events non_events"),
    "anova": Declaration(labels="model cause term part df", estimates="wald_chi2 p df2"),
    "proportional_odds": Declaration(labels="model term df", estimates="chi2", p_values="p", findings="cuts"),
    "comparisons": Declaration(
        labels="base model cause nested df test",
        p_values="p",
        estimates="lr_chi2 aic_difference adequacy new_information variance_ratio new_information_variance",
    ),
    "risk_difference": Declaration(
        labels="base model quantile point base_risk _beyond",
        estimates="difference check_loss",
        prepare=_risk_difference,
    ),
    "effects": Declaration(
        labels="model variable point value reference kind _beyond _even", estimates=" ".join(_EFFECTS), prepare=_effects
    ),
    "penalty": Declaration(labels="model simple nonlinear", estimates="df aic bic aic_c", findings="best"),
    "performance": Declaration(
        labels="sample model subgroup level measure _smallest",
        estimates=_MEASURES,
        findings="finding",
        by="measure",
        count_rows="n",
        event_rows="events",
        prepare=_performance,
    ),
    "performance_difference": Declaration(
        labels="sample base model subgroup level measure _smallest",
        estimates=_MEASURES,
        prepare=_differences,
    ),
    "calibration_curve": Declaration(
        labels="sample model _beyond",
        estimates="predicted observed lower upper",
        findings="finding",
        prepare=_calibration_curve,
    ),
    "updating": Declaration(
        labels="sample model method", estimates="intercept slope deviance chi2 df p", findings="chosen"
    ),
    "validation": Declaration(
        labels="model index", estimates="apparent training test optimism corrected", withheld="resamples skipped"
    ),
    "calibration": Declaration(
        labels="model predicted _beyond", estimates="apparent corrected", withheld="resamples", prepare=_lowess
    ),
    "calibration_summary": Declaration(labels="model", estimates="mean_abs_error mean_sq_error q90_abs_error"),
    "instability": Declaration(labels="model threshold", estimates="mean_change switched"),
    "instability_range": Declaration(labels="model", estimates="predicted lower upper"),
    "validation_warnings": Declaration(notes="warning"),
}
