"""Cumulative incidence in groups of predicted risk."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netgain import labels
from netgain.figures.settings import IntervalFigureSettings
from netgain.figures.style import GREY, legend_below, line, nothing_to_show, panels, percent_axis
from netgain.survival.endpoint import Endpoint

_MOST_PANELS = 6
_GROUPS = {
    1: ["Everyone"],
    2: ["Lower risk", "Higher risk"],
    3: ["Low risk", "Middle", "High risk"],
    4: ["Lowest risk", "Second", "Third", "Highest risk"],
}


@dataclass(frozen=True)
class FollowUpFigureSettings(IntervalFigureSettings):
    """`marks` has the values to mark on each variable's effect. The baseline draws no effects, and has None."""

    survival: Endpoint
    marks: Mapping[str, Sequence[float]] | None = None


def incidence(table: pd.DataFrame, endpoint: Endpoint) -> Figure:
    """A panel for each sample and model, up to six, with the numbers at risk under it."""
    if table["incidence"].isna().all():
        return nothing_to_show("Too few events to show their incidence by group.")
    shown = list(table.groupby(["sample", "model"], sort=False))[:_MOST_PANELS]
    columns = min(len(shown), 2)
    rows = math.ceil(len(shown) / columns)
    height = 0.06 + rows * (0.46 if columns == 2 else 0.6)
    figure, axes = panels(2 * rows, columns, height=height, height_ratios=[3.2, 1] * rows)
    top = min(1.0, 1.08 * np.nanmax(table[["incidence", "predicted"]].to_numpy(dtype=float)))
    for position in range(rows * columns):
        row, column = divmod(position, columns)
        curves = axes[2 * row * columns + column]
        numbers = axes[(2 * row + 1) * columns + column]
        if position >= len(shown):
            curves.remove()
            numbers.remove()
            continue
        (sample, model), own = shown[position]
        _curves(curves, numbers, own, endpoint)
        place = f"\nin {labels.sample(sample)}" if table["sample"].nunique() > 1 else ""
        curves.set(ylim=(0, top), title=textwrap.fill(labels.capital(labels.bare(labels.model(model))), 42) + place)
    axes[0].plot(
        [], [], "o", color=GREY, markerfacecolor="white", label=f"Mean predicted risk by {endpoint.horizon_words}"
    )
    legend_below(figure, 5)
    return figure


def _curves(curves: Axes, numbers: Axes, table: pd.DataFrame, endpoint: Endpoint) -> None:
    groups = [own for _, own in table.groupby("group")]
    names = _GROUPS[len(groups)]
    times = groups[0]["time"].to_numpy()
    # Fifths of five years, and otherwise quarters of the horizon, where the table has those times.
    parts = 5 if endpoint.horizon % 5 == 0 and endpoint.horizon % 4 and len(times) % 5 == 1 else 4
    marked = slice(None, None, (len(times) - 1) // parts)
    for index, own in enumerate(groups):
        colour = line(index)["color"]
        curves.plot(own["time"], own["incidence"], **line(index), label=names[index])
        curves.plot(
            times[-1],
            own["predicted"].iloc[0],
            "o",
            color=colour,
            markerfacecolor="white",
            clip_on=False,
        )
        for time, count in zip(times[marked], own["at_risk"].to_numpy(dtype=float)[marked], strict=True):
            text = "–" if np.isnan(count) else f"{count:,.0f}"
            numbers.text(time, index, text, color=colour, ha="center", va="center", fontsize="small")
    span = (-0.06 * times[-1], 1.06 * times[-1])
    unit = f" ({endpoint.time_unit})" if endpoint.time_unit else ""
    curves.set_xticks(times[marked], [f"{time:,.4g}" if time < 1e3 else f"{time:,.0f}" for time in times[marked]])
    curves.set(xlim=span, xlabel=f"Time{unit}", ylabel="Cumulative incidence")
    percent_axis(curves.yaxis)
    numbers.set(xlim=span, ylim=(len(groups) - 0.5, -0.5), xticks=[])
    numbers.set_yticks(range(len(groups)), names, fontsize="small")
    numbers.set_title("Number at risk", fontsize="small")
    numbers.tick_params(length=0)
    numbers.spines[:].set_visible(False)
