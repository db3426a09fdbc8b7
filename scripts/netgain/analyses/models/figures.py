"""Figures of the fits: their effects, risks and penalties."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from netgain import labels
from netgain.analyses.models.settings_typed import CurveDisplay
from netgain.figures.settings import IntervalFigureSettings
from netgain.figures.style import (
    BAND,
    GREY,
    INK,
    REFERENCE,
    blank,
    legend_below,
    line,
    log_axis,
    nothing_to_show,
    percent_axis,
    point,
    words,
)

NO_COMPARISON = "No two models are compared."
TOO_FEW = "There are too few patients or events to show this."
MOST_PANELS = 48
MOST_ROWS = 60
_MOST_LINES = 12


@dataclass(frozen=True)
class ModelsFigureSettings(IntervalFigureSettings):
    """`marks` has the values to mark on each variable's effect. `curves` is None if `decision` is off."""

    marks: Mapping[str, Sequence[float]]
    curves: CurveDisplay | None


def grid(count: int, *, row_height: float = 0.28) -> tuple[Figure, list[Axes]]:
    """`count` panels in rows of up to three; or the first 48."""
    count = min(count, MOST_PANELS)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = blank(height=0.08 + row_height * rows * (1.5 if count < 3 else 1))
    places = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(places[place]) for place in range(count)]


def title_width(count: int) -> int:
    """The characters that fit above each of that many panels of a `grid`."""
    return {1: 85, 2: 42, 4: 42}.get(count, 26)


def model_words(name: object, width: int = 30) -> str:
    """A model's name in a title or a legend, wrapped."""
    return textwrap.fill(labels.capital(labels.bare(labels.model(name))).lstrip("_"), width, break_long_words=False)


def pair_words(base: object, model: object, width: int = 30) -> str:
    return textwrap.fill(f"{model_words(model, 200)} against {labels.bare(labels.model(base))}", width)


def sample_words(name: object) -> str:
    return labels.capital(labels.bare(labels.sample(name)))


def where(sample: object, table: pd.DataFrame) -> str:
    """A title's second line, if the table has several samples."""
    return f"\nin {labels.sample(sample)}" if table["sample"].nunique() > 1 else ""


def effects(table: pd.DataFrame, measure: str, marks: Mapping[str, Sequence[float]]) -> Figure:
    """Every model's `risk`, `odds_ratio` or `hazard_ratio` along each variable. Only the first model has a band."""
    if table.empty:
        return nothing_to_show("No model has a variable.")
    if measure not in table:
        return nothing_to_show("A Cox model has no odds ratios. See its figure of hazard ratios.")
    if table[measure].isna().all():
        return nothing_to_show(TOO_FEW)
    order = {model: index for index, model in enumerate(table["model"].unique())}
    variables = list(table.groupby("variable", sort=False))[:MOST_PANELS]
    figure, all_axes = grid(len(variables))
    for axes, (variable, rows) in zip(all_axes, variables, strict=True):
        _effect(axes, rows, measure, order, marks.get(str(variable), ()))
        axes.set_xlabel(labels.capital(words(variable, 30)))
        if measure == "risk":
            axes.set_ylim(0, None)
            percent_axis(axes.yaxis)
        else:
            shown = np.clip([1, *rows[measure].dropna()], 1e-6, 1e6)
            low, high = axes.dataLim.intervaly
            axes.axhline(1, **REFERENCE)
            axes.set_ylim(min(0.9, max(0.9 * low, shown.min() / 5)), max(1.1, min(1.1 * high, 5 * shown.max())))
            log_axis(axes, "y")
    figure.supylabel("Predicted risk" if measure == "risk" else words(measure).capitalize())
    handles = {model_words(model): index for model, index in order.items()}
    for name, index in handles.items():
        all_axes[-1].plot([], [], **line(index), marker=point(index)["marker"], label=name)
    legend_below(figure, 5 if max(map(len, handles)) < 15 else 3)
    return figure


def _effect(axes: Axes, rows: pd.DataFrame, measure: str, order: Mapping[str, int], marks: Sequence[float]) -> None:
    """Curves for a number with many values; otherwise points with whiskers, side by side."""
    by_model = list(rows.groupby("model", sort=False))
    levels = list(rows["value"].unique())
    curves = any(own["kind"].iloc[0] == "number" and len(own) > 10 for _, own in by_model)
    for place, (model, own) in enumerate(by_model):
        index = order[str(model)]
        lower, upper = (own[f"{measure}_{end}"].clip(1e-30, 1e30) for end in ("lower", "upper"))
        if curves and own["kind"].iloc[0] == "number":
            axes.plot(own["value"].astype(float), own[measure], **line(index), linewidth=1.1)
            if not place:
                axes.fill_between(own["value"].astype(float), lower, upper, color=line(index)["color"], **BAND)
            continue
        beside = 0.6 * ((place + 0.5) / len(by_model) - 0.5)
        x = own["value"].astype(float) if curves else own["value"].map(levels.index) + beside
        axes.vlines(x, lower, upper, color=point(index)["color"], linewidth=0.8)
        axes.plot(x, own[measure], **point(index), markersize=3)
    for position in marks if curves else np.flatnonzero(pd.to_numeric(pd.Series(levels), errors="coerce").isin(marks)):
        axes.axvline(float(position), **REFERENCE)
    if curves:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return
    names = [textwrap.shorten(level, 24, placeholder="…") if " " in level else level[:24] for level in levels]
    crowded = len(names) * max(map(len, names)) > 28
    axes.set_xticks(range(len(names)), names, fontsize="small" if len(names) < 16 else "xx-small")
    if crowded:
        for text in axes.get_xticklabels():
            text.set(rotation=30 if len(names) < 8 else 60, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(names) - 0.5)


def risk_histogram(table: pd.DataFrame, comparisons: pd.DataFrame) -> Figure:
    """Predicted risks under each base (left) and its model (right)."""
    if comparisons.empty:
        return nothing_to_show(NO_COMPARISON)
    if table["count"].isna().all():
        return nothing_to_show("Every bin has too few rows to be shown.")
    comparisons = comparisons.drop_duplicates(["base", "model"])  # competing risks give a row for each cause
    figure, all_axes = grid(len(comparisons))
    by_model = dict(list(table.groupby("model", sort=False)))
    order = list(by_model)
    top = table["bin_upper"][table["count"] > 0].max()
    for axes, pair in zip(all_axes, comparisons[["base", "model"]].to_numpy(), strict=True):
        reach = 1.05 * max(1, *(by_model[model]["count"].fillna(0).max() for model in pair))
        for side, model in zip((-1, 1), pair, strict=True):
            rows = by_model[model]
            colour = line(order.index(model))["color"]
            edges = np.r_[0, rows["bin_upper"]]
            bars = {"edges": edges, "orientation": "horizontal", "fill": True, "color": colour, "linewidth": 0}
            axes.stairs(side * rows["count"].fillna(0), **bars)
            place = (0.5 + side / 4, 0.98)
            axes.annotate(
                model_words(model, 13), place, xycoords="axes fraction", ha="center", va="top", fontweight="bold"
            )
        axes.axvline(0, color=INK, linewidth=0.4)
        axes.set(xlim=(-reach, reach), ylim=(0, 1.12 * top), xlabel=labels.capital(labels.rows()))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, symmetric=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):,.0f}"))
        axes.set_yticks([tick for tick in axes.get_yticks() if tick <= min(1, 1.12 * top)])
        percent_axis(axes.yaxis)
    figure.supylabel("Predicted risk")
    if table["count"].isna().any():
        figure.supxlabel("Bins of only a few rows are left out, so the tails are missing.", fontsize="small")
    return figure


def risk_difference(table: pd.DataFrame) -> Figure:
    """The band within which the model moves 80% of the patients who have each base risk."""
    if table.empty:
        return nothing_to_show(NO_COMPARISON)
    if table["difference"].isna().all():
        return nothing_to_show(TOO_FEW)
    pairs = list(table.groupby(["base", "model"], sort=False))
    figure, all_axes = grid(len(pairs))
    for axes, ((base, model), rows) in zip(all_axes, pairs, strict=True):
        curves = list(rows.groupby("quantile"))
        for index, (_, own) in enumerate(curves):
            style = point(index) if own["base_risk"].nunique() == 1 else line(index)
            axes.plot(
                own["base_risk"],
                100 * own["difference"],
                **style,
                label=f"{100 * own['quantile'].iloc[0]:g}th percentile",
            )
        lower, upper = (100 * curve["difference"] for _, curve in curves)
        axes.fill_between(own["base_risk"], lower, upper, color=GREY, **BAND)
        axes.axhline(0, **REFERENCE)
        axes.set(
            title=pair_words(base, model, title_width(len(pairs))),
            xlabel=textwrap.fill(f"Risk under {labels.model(base)}", 30),
        )
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        percent_axis(axes.xaxis)
    figure.supylabel("Change in risk (% points)")
    legend_below(figure)
    return figure


def penalty(table: pd.DataFrame) -> Figure:
    """Corrected AIC along the nonlinear penalty, with a line for each simple one, darker as it grows."""
    if table.empty:
        return nothing_to_show("No penalty trace was asked for.")
    if table["aic_c"].isna().all():
        return nothing_to_show(TOO_FEW)
    figure, all_axes = grid(table["model"].nunique())
    for axes, (model, rows) in zip(all_axes, table.groupby("model", sort=False), strict=True):
        traces = list(rows.groupby("simple"))
        traces = traces[:: math.ceil(len(traces) / _MOST_LINES)]
        for index, (simple, own) in enumerate(traces):
            name = f"Simple penalty {simple:g}" if index in (0, len(traces) - 1) else None
            shade = str(0.7 * (1 - (index + 1) / len(traces)))
            axes.plot(own["nonlinear"], own["aic_c"], ".-", color=shade, linewidth=0.9, label=name)
        best = rows[rows["best"]]
        axes.plot(best["nonlinear"], best["aic_c"], **point(1), markersize=6, label="Best")
        axes.set(title=model_words(model), xlabel="Nonlinear penalty")
    figure.supylabel("Corrected AIC (larger is better)")
    legend_below(figure)
    return figure
