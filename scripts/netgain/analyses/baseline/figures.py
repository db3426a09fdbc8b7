"""Figures of the refit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netgain.figures.calibration import Calibration, draw_calibration, top_of
from netgain.figures.forest import forest, with_limits
from netgain.figures.settings import IntervalFigureSettings
from netgain.figures.style import (
    BLUE,
    VERMILION,
    legend_below,
    nothing_to_show,
    panels,
    point,
    words,
)


@dataclass(frozen=True)
class BaselineFigureSettings(IntervalFigureSettings):
    """With the `thresholds` that the calculator offers."""

    thresholds: Sequence[float]


def coefficients(table: pd.DataFrame, interval: float) -> Figure:
    """Log odds or hazard ratios with their bootstrap limits, beside the published ones."""
    slopes = table[table["term"] != "intercept"]
    causes = {"Cause": slopes["cause"].str.capitalize().tolist()} if "cause" in table else {}
    if slopes.empty:
        return nothing_to_show("The model has an intercept only.")
    if slopes["estimate"].isna().all():
        return nothing_to_show("Too few patients or events to show these coefficients.")
    shown = [with_limits(*row) or "too few to share" for row in slopes[["estimate", "lower", "upper"]].to_numpy()]
    figure = forest(
        slopes,
        with_legend=bool(slopes["published"].notna().any()),
        left=causes | {"Term": [words(term, 200) for term in slopes["term"]]},
        right={f"Refit ({interval:.0%} interval)": shown},
        xlabel="Log hazard ratio" if causes else "Log odds ratio",
        reference=0,
    )
    if slopes["published"].notna().any():
        axes = figure.axes[0]
        axes.plot([], [], "s", color=BLUE, label="Refit")
        axes.plot(slopes["published"], np.arange(len(slopes)), "x", color=VERMILION, label="Published")
        legend_below(figure)
    return figure


def calibration(table: pd.DataFrame) -> Figure:
    """Observed against predicted risk by group."""
    if table["observed"].isna().all():
        return nothing_to_show("Too few events or non-events to show calibration by group.")
    figure, (axes,) = panels(height=0.5)
    names = sorted(table.filter(like="predicted_").columns, key=lambda name: name != "predicted_refit")
    series = [
        Calibration(
            table[name], table["observed"], point(index) | {"label": name.removeprefix("predicted_").capitalize()}
        )
        for index, name in enumerate(names)
    ]
    draw_calibration(axes, series, top_of(table["observed"], *(table[name] for name in names)))
    axes.set(xlabel="Mean predicted risk", ylabel="Observed event rate", aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
