"""Forest plots of the cohort's sites: AUC, calibration, and the gain from a marker."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netgain.analyses.meta.figures import LABELLED_STUDIES, crowd_labels, draw_crowd, shortened
from netgain.analyses.meta.names import MEASURE_WORDS, TOO_FEW
from netgain.figures.forest import forest
from netgain.figures.settings import IntervalFigureSettings
from netgain.figures.style import GREEN, nothing_to_show, percent_label
from netgain.labels import capital, label

_VALUES = ["estimate", "lower", "upper"]
# The value of a perfect or a useless model, and how far the axis may reach for a small site's interval.
_AXES = {"auc": (0.5, (0, 1)), "oe_ratio": (1, (0.1, 10)), "calibration_slope": (1, (-1, 3))}


@dataclass(frozen=True)
class SiteFigureSettings(IntervalFigureSettings):
    """The column that sites are told apart `by`, and the `model` that is judged."""

    by: str
    model: str


def measure_plot(
    sites: pd.DataFrame, pooled: pd.DataFrame, measure: str, model: str, *, by: str, interval: float
) -> Figure:
    """One measure of one model, from performance.csv and pooled_performance.csv."""
    own, overall = (table[(table["measure"] == measure) & (table["model"] == model)] for table in (sites, pooled))
    reference, reach = _AXES[measure]
    xlabel = f"{capital(MEASURE_WORDS[measure])}: {label(model)}"
    return _site_forest(own, overall.iloc[0], by, interval, xlabel, reference, reach, log=measure == "oe_ratio")


def gain_plot(sites: pd.DataFrame, pooled: pd.DataFrame, *, by: str, interval: float) -> Figure:
    """The gain at the first threshold, from gain.csv and added_value.csv, against the gain that would matter."""
    if pooled.empty:
        return nothing_to_show("This analysis adds no marker.")
    first = pooled.iloc[0]
    own = sites[sites["threshold"] == first["threshold"]]
    own = own.assign(**1000 * own[_VALUES])
    overall = 1000 * first[[*_VALUES, "new_lower", "new_upper", "mcid", "harm"]].astype(float)
    matters = overall["mcid"] + overall["harm"]
    xlabel = f"Gain per 1,000 at a threshold of {percent_label(first['threshold'])}"
    figure = _site_forest(own, overall, by, interval, xlabel, 0, (-np.inf, np.inf), also=matters)
    if pd.notna(matters):
        figure.axes[0].axvline(matters, color=GREEN, linestyle="--", linewidth=1, label="The least gain that matters")
        figure.legend(loc="outside lower center")
    return figure


def _site_forest(
    sites: pd.DataFrame,
    pooled: pd.Series,
    by: str,
    interval: float,
    xlabel: str,
    reference: float,
    reach: tuple[float, float],
    *,
    log: bool = False,
    also: float = np.nan,
) -> Figure:
    """The sites in their own order, then their mean and the range in a new one. The axis `also` covers that value."""
    if sites["estimate"].isna().all() and pd.isna(pooled["estimate"]):
        return nothing_to_show(TOO_FEW)
    crowded = len(sites) > LABELLED_STUDIES
    top = pd.DataFrame({"labels": crowd_labels(sites)}) if crowded else sites
    overall = [
        ["", "study", np.nan, np.nan, np.nan],
        ["Average", "pooled", *pooled[_VALUES]],
        [f"A new {label(by)}", "prediction", np.nan, pooled["new_lower"], pooled["new_upper"]],
    ]
    rows = pd.concat([top.assign(kind="study"), pd.DataFrame(overall, columns=["labels", "kind", *_VALUES])])
    left = {shortened(capital(label(by))): list(map(shortened, rows["labels"]))}
    for column, header in (("n", "n"), ("events", "Events")):
        if column in rows:
            left[header] = ["" if pd.isna(count) else f"{count:,.0f}" for count in rows[column]]
    decimals = 2 if reference else 1
    right = {
        "Estimate": [_text(value, decimals) for value in rows["estimate"]],
        f"{percent_label(interval)} interval": [
            f"{_text(lower, decimals)} to {_text(upper, decimals)}" if pd.notna(lower) else ""
            for lower, upper in zip(rows["lower"], rows["upper"], strict=True)
        ],
    }
    shown = np.concatenate([table[_VALUES].to_numpy(dtype=float).ravel() for table in (sites, rows)])
    shown = shown[shown > 0] if log else shown  # a ratio of 0 gets an arrow, and need not stretch the axis
    limits = _limits(np.clip([*shown, reference, also], *reach), log=log)
    figure = forest(rows, left=left, right=right, xlabel=xlabel, reference=reference, log=log, limits=limits)
    if crowded:
        draw_crowd(figure.axes[0], sites.sort_values("estimate"))
    return figure


def _limits(values: np.ndarray, *, log: bool) -> np.ndarray:
    scaled = np.log(values) if log else values
    ends = np.array([np.nanmin(scaled), np.nanmax(scaled)])
    ends += np.array([-1, 1]) * max(0.04 * np.ptp(ends), 0.01)
    return np.exp(ends) if log else ends


def _text(value: float, decimals: int) -> str:
    if pd.isna(value):
        return ""
    return (f"{value:z.{decimals}f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")
