"""Figures that show single subjects or single measurements. They belong under work/."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from netgain.analyses.kinetics.figures import MODELS, day_axis, draw_prior, facets, level_axes
from netgain.core.frames import named_groups
from netgain.figures.style import BAND, BLUE, GREY, INK, REFERENCE, legend_below, line, point, words

_CENSORED = {"left": ("v", "Below the limit"), "right": ("^", "At or above the limit")}
_PANELS = ["stratum", "biomarker"]
_RESIDUAL_BINS = 12


def _one_model(table: pd.DataFrame) -> pd.DataFrame:
    """Each stratum's rows of the last model that was fitted to it."""
    return table[table["model"] == table.groupby("stratum")["model"].transform("last")]


def _dots(count: int) -> dict[str, Any]:
    return {"markersize": 2.2, "markeredgewidth": 0, "alpha": float(np.clip(300 / count, 0.1, 0.7)), "rasterized": True}


def _measured(axes: Axes, rows: pd.DataFrame, colour: str, marker: str = "o", **style: Any) -> None:
    exact = rows[~rows["censored"]]
    axes.plot(exact["time_days"], exact["value"], marker, color=colour, **style)
    for side, own in rows[rows["censored"]].groupby("side"):
        arrow, label = _CENSORED[str(side)]
        axes.plot(own["time_days"], own["value"], arrow, color=colour, fillstyle="none", mew=0.5, label=label)


def trajectories(fitted: pd.DataFrame) -> Figure:
    """The measurements, joined subject by subject."""
    figure, parts = facets(_one_model(fitted).sort_values(_PANELS, kind="stable"), _PANELS)
    for axes, rows in parts:
        starts = np.flatnonzero(~rows["subject"].duplicated())
        paths = np.split(rows[["time_days", "value"]].to_numpy(), starts[1:])
        axes.add_collection(LineCollection(paths, color=GREY, linewidth=0.4, alpha=0.5, rasterized=True))
        _measured(axes, rows, BLUE, **_dots(len(rows)))
        level_axes(axes, rows["time_days"].max(), rows["value"].min(), rows["value"].max())
    legend_below(figure)
    return figure


def prior_over_data(prior: pd.DataFrame, fitted: pd.DataFrame) -> Figure:
    """The priors' curves of a new subject, over the measurements."""
    figure, parts = facets(prior, _PANELS)
    measured = _one_model(fitted)
    for axes, rows in parts:
        own = measured.merge(rows[_PANELS].head(1))
        draw_prior(axes, rows, own["value"].min(), own["value"].max())
        _measured(axes, own, INK, **_dots(len(own)))
    legend_below(figure, prior["model"].nunique() + 1)
    return figure


def subjects(curves: pd.DataFrame, fitted: pd.DataFrame) -> Figure:
    """The 12 subjects with most rows: their measurements, and their curves with intervals."""
    curves = _one_model(curves)
    fitted = _one_model(fitted)
    counts = fitted["subject"].value_counts()
    shown = counts[curves["subject"].unique()].nlargest(12).index
    curves = curves.set_index("subject").loc[shown].reset_index()
    fitted = fitted[fitted["subject"].isin(shown)]
    biomarkers = sorted(set(curves["biomarker"]))
    figure, parts = facets(curves, ["subject"], sharex=True, sharey=True)
    for axes, rows in parts:
        subject = rows["subject"].iloc[0]
        for biomarker, own in rows.groupby("biomarker"):
            index = biomarkers.index(biomarker)
            colour = line(index)["color"]
            axes.plot(own["time_days"], own["median"], **line(index), linewidth=1, label=words(biomarker, 24))
            axes.fill_between(own["time_days"], own["lower"], own["upper"], color=colour, **BAND)
            measured = fitted[(fitted["subject"] == subject) & (fitted["biomarker"] == biomarker)]
            _measured(axes, measured, colour, marker=point(index)["marker"], markersize=2.5)
        axes.set_title(subject[:24], fontsize="x-small")
    level_axes(parts[0][0], curves["time_days"].max(), fitted["value"].min(), fitted["value"].max() * 1.5)
    for axes, _ in parts:
        axes.set(xlabel="Days", ylabel="Level")
        axes.grid(visible=False)
        axes.tick_params(labelsize="x-small")
        axes.label_outer()
    figure.suptitle(f"Model: {', '.join(curves['model'].unique())}", fontsize="small")
    legend_below(figure, 4)
    return figure


def residuals(fitted: pd.DataFrame) -> Figure:
    """Log residuals against time, with their means in bins of time."""
    figure, parts = facets(fitted[~fitted["censored"]].sort_values(_PANELS, kind="stable"), _PANELS)
    for axes, rows in parts:
        for model, own in named_groups(rows, "model"):
            index = MODELS.index(model)
            axes.plot(own["time_days"], own["log_residual"], **point(index), **_dots(len(rows)))
            bins = np.ceil(_RESIDUAL_BINS * own["time_days"].rank(pct=True))
            means = own.groupby(bins)[["time_days", "log_residual"]].mean()
            axes.plot(means["time_days"], means["log_residual"], **line(index), zorder=3, label=model.capitalize())
        axes.axhline(0, **REFERENCE)
        axes.set_ylabel("Log value − fitted")
        day_axis(axes, rows["time_days"].max())
    legend_below(figure)
    return figure
