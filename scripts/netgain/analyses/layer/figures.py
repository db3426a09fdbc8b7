"""Figures of what a marker would add. Each shows one scenario, and of its lists as much as stays readable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from netgain import labels as reader
from netgain.analyses.layer.plan import FIXED_TRUTHS
from netgain.analyses.layer.rows import TRUTHS, first_of, variant_labels, where
from netgain.figures.settings import FigureSettings
from netgain.figures.style import (
    BAND,
    COLOURS,
    GREY,
    INK,
    REFERENCE,
    legend_below,
    line,
    nothing_to_show,
    panels,
    percent_axis,
    point,
    words,
)

_SCORES = {"realised": "Realised score", "ceiling": "Ceiling (knows the true effects)"}
_MCID: dict[str, Any] = {"color": INK, "linewidth": 1.1, "label": "Gain that would matter"}
_GAIN = "Gain in net benefit per 1,000"
_AIMS = {"power_gain": "Shows a gain", "power_settled": "Settles whether it is enough"}
_MOST_ROWS = 12
_MOST_PANELS = 3


@dataclass(frozen=True)
class LayerFigureSettings(FigureSettings):
    """`scenarios` has the scenario that each figure shows."""

    scenarios: Mapping[str, str]


@dataclass(frozen=True)
class ScenarioTables:
    """The published tables, and the scenario to draw."""

    scenario: str
    gain: pd.DataFrame
    curve: pd.DataFrame
    attribution: pd.DataFrame
    interaction: pd.DataFrame
    power: pd.DataFrame

    def overall(self, table: pd.DataFrame) -> pd.DataFrame:
        return where(table, scenario=self.scenario, level="all")


def _groups(rows: pd.DataFrame, by: str | pd.Series, most: int = _MOST_PANELS) -> list[tuple]:
    return list(rows.groupby(by, sort=False))[:most]


def _title(threshold: float) -> str:
    return f"Threshold {100 * threshold:.4g}%"


def _name_rows(axes: Axes, labels: list[str], width: int = 34) -> None:
    axes.set_yticks(range(len(labels)), [reader.capital(words(label, width)) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")


def _ranges(axes: Axes, rows: pd.DataFrame, labels: list[str]) -> None:
    """Each score's gain with its range, a row per label, against the MCID."""
    rows = where(rows, label=labels)
    for index, (score, name) in enumerate(_SCORES.items()):
        own = where(rows, score=score)
        place = own["label"].map(labels.index).to_numpy(dtype=float)
        y = place + 0.32 * index - 0.16
        axes.hlines(y, 1000 * own["gain_lower"], 1000 * own["gain_upper"], color=COLOURS[index])
        axes.plot(1000 * own["gain"], y, **point(index), label=name)
    axes.vlines(1000 * own["mcid"], place - 0.5, place + 0.5, **_MCID)
    axes.axvline(0, **REFERENCE)
    axes.set_title(_title(rows["threshold"].iloc[0]))
    _name_rows(axes, labels)


def gain(tables: ScenarioTables) -> Figure:
    rows = tables.overall(tables.gain)
    rows = rows.assign(label=variant_labels(rows, ["truth"]).str.removeprefix("markers: "))
    labels = list(rows["label"].unique()[:_MOST_ROWS])
    groups = _groups(rows, "threshold")
    lines = max(words(label, 34).count("\n") for label in labels) + 1
    figure, all_axes = panels(1, len(groups), height=0.15 + len(labels) * max(0.042, 0.026 * lines), sharey=True)
    for axes, (_, own) in zip(all_axes, groups, strict=True):
        _ranges(axes, own, labels)
        axes.set_xlabel(_GAIN if len(groups) < _MOST_PANELS else "Gain per 1,000")
    legend_below(figure)
    return figure


def cases(tables: ScenarioTables) -> Figure:
    groups = _groups(first_of(tables.overall(tables.gain)), "threshold")
    figure, all_axes = panels(1, len(groups), height=0.24, sharey=True, sharex=True)
    names = {"clinical": "Clinical score", "realised": "Realised score", "ceiling": "Ceiling"}
    for axes, (threshold, rows) in zip(all_axes, groups, strict=True):
        own = rows.set_index("score").loc[list(names)]
        found = 10 * own["cases_per_1000"]
        flagged = 10_000 * own["flagged"]
        bars = axes.barh(range(len(own)), found, height=0.62, color=[GREY, *COLOURS[:2]])
        labels = [f"{n:,.0f} of {of:,.0f} flagged" for n, of in zip(found, flagged, strict=True)]
        axes.bar_label(bars, labels, padding=3, fontsize="small")
        axes.set_title(_title(threshold))
        _name_rows(axes, list(names.values()))
        axes.grid(visible=False)
    longest = 10 * max(rows["cases_per_1000"].max() for _, rows in groups)
    all_axes[0].set_xlim(0, max(longest, 1) * (1.1 + 0.17 * len(groups) ** 1.7))
    figure.supxlabel(f"Cases found per 10,000 {reader.rows('admissions')}")
    return figure


def curve(tables: ScenarioTables) -> Figure:
    groups = _groups(first_of(tables.overall(tables.curve), "panel"), "panel")
    figure, all_axes = panels(1, len(groups), height=0.44, sharey=True)
    for axes, (panel, rows) in zip(all_axes, groups, strict=True):
        for index, (score, name) in enumerate(_SCORES.items()):
            own = where(rows, score=score)
            axes.plot(own["threshold"], 1000 * own["gain"], **line(index), label=name)
            limits = 1000 * own["gain_lower"], 1000 * own["gain_upper"]
            axes.fill_between(own["threshold"], *limits, color=COLOURS[index], **BAND)
        axes.step(own["threshold"], 1000 * own["mcid"], where="mid", marker="_", **_MCID)
        axes.axhline(0, **REFERENCE)
        axes.set(title=words(f"Markers: {reader.label(panel)}", 25) * (len(groups) > 1), xlabel="Risk threshold")
        axes.grid(axis="y")
        percent_axis(axes.xaxis)
    all_axes[0].set_ylabel(_GAIN)
    legend_below(figure)
    return figure


def power(tables: ScenarioTables) -> Figure:
    found = first_of(where(tables.power, scenario=tables.scenario), "truth").dropna(subset="power_gain")
    if found.empty:
        return nothing_to_show("Every study size tried has too few events to calculate its power.")
    found = where(found, truth=[found["truth"].iloc[0], "median"])
    groups = _groups(found, "threshold")
    figure, all_axes = panels(1, len(groups), height=0.44, sharey=True)
    for axes, (threshold, own) in zip(all_axes, groups, strict=True):
        for order, (truth, series) in enumerate(own.groupby("truth", sort=False)):
            effects = "over the uncertain effects" if truth not in FIXED_TRUTHS else f"at the {TRUTHS[truth]}"
            for index, (column, aim) in enumerate(_AIMS.items()):
                style: dict[str, Any] = point(index) | {"linestyle": "--" if order else "-"}
                style["markerfacecolor"] = "white" if order else COLOURS[index]
                axes.plot(series["n"], series[column], **style, label=f"{aim}, {effects}")
        axes.set(
            title=_title(threshold),
            xlabel=f"{reader.capital(reader.rows('admissions'))} in the study",
            xscale="log",
            ylim=(-0.03, 1.03),
        )
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_yticks(np.linspace(0, 1, 6))
        axes.grid(axis="y")
        percent_axis(axes.yaxis)
    all_axes[0].set_ylabel("Power")
    legend_below(figure, columns=2)
    return figure


def found(table: pd.DataFrame) -> Figure:
    """Predicted and measured gains, a row per analysis and a panel per threshold."""
    table = table.dropna(subset=["predicted", "found"])
    if table.empty:
        return nothing_to_show("No threshold has both a predicted and a measured gain to show.")
    labels = list(table["analysis"].unique()[:_MOST_ROWS])
    groups = _groups(where(table, analysis=labels), "threshold")
    figure, all_axes = panels(1, len(groups), height=0.19 + 0.06 * len(labels), sharey=True)
    for axes, (threshold, own) in zip(all_axes, groups, strict=True):
        place = own["analysis"].map(labels.index).to_numpy(dtype=float)
        for index, column in enumerate(("predicted", "found")):
            y = place + 0.32 * index - 0.16
            axes.hlines(y, 1000 * own[f"{column}_lower"], 1000 * own[f"{column}_upper"], color=COLOURS[index])
            axes.plot(1000 * own[column], y, **point(index), label=column.capitalize())
        axes.vlines(1000 * own["mcid"], place - 0.5, place + 0.5, **_MCID)
        axes.axvline(0, **REFERENCE)
        axes.set(title=_title(threshold), xlabel=_GAIN if len(groups) < _MOST_PANELS else "Gain per 1,000")
        _name_rows(axes, labels)
    legend_below(figure)
    return figure


def attribution(tables: ScenarioTables) -> Figure:
    every = first_of(where(tables.attribution, scenario=tables.scenario), "panel")
    by_panel = _groups(every, "panel", 2)
    columns = min(every["threshold"].nunique(), _MOST_PANELS)
    sizes = [rows["term"].nunique() for _, rows in by_panel]
    height = 0.11 + 0.05 * len(sizes) + 0.036 * sum(sizes)
    figure, all_axes = panels(len(sizes), columns, height=height, sharey="row", sharex=True, height_ratios=sizes)
    cells = [(panel, *group) for panel, rows in by_panel for group in _groups(rows, "threshold")]
    for axes, (panel, threshold, rows) in zip(all_axes, cells, strict=True):
        for index, (score, name) in enumerate(_SCORES.items()):
            own = where(rows, score=score)
            style: dict[str, Any] = {"facecolor": "white" if index else COLOURS[index], "edgecolor": COLOURS[index]}
            y = np.arange(len(own)) + 0.38 * index - 0.19
            axes.barh(y, 1000 * own["shapley_mean"], height=0.32, label=name, hatch="/////" * index, **style)
        axes.axvline(0, color=INK, linewidth=0.6)
        title = f"Markers: {reader.label(panel)}, {_title(threshold).lower()}" if len(sizes) > 1 else _title(threshold)
        axes.set_title(words(title, 84 // columns))
        _name_rows(axes, list(own["term"]))
        axes.set_yticks(range(len(own)), own["term"])
    for axes in all_axes[-columns:]:
        axes.set_xlabel("Mean Shapley value per 1,000")
    legend_below(figure)
    return figure


def modifiers(tables: ScenarioTables) -> Figure:
    rows = first_of(tables.overall(tables.gain), "modifier")
    rows = rows.assign(label=rows["modifier"])
    labels = list(rows["label"].unique()[:_MOST_ROWS])
    groups = _groups(rows, "threshold", 2)
    same = {column: rows[column].iloc[0] for column in ("panel", "effects", "population")}
    power = first_of(where(tables.interaction, modifier=labels, **same), "modifier")
    figure, all_axes = panels(1, len(groups) + bool(len(power)), height=0.15 + 0.045 * len(labels), sharey=True)
    for axes, (_, own) in zip(all_axes, groups, strict=False):
        _ranges(axes, own, labels)
        axes.set_xlabel("Gain per 1,000")
    if len(power):
        axes = all_axes[-1]
        significant = power["power_positive"] + power["power_negative"]
        axes.barh(power["modifier"].map(labels.index), significant, height=0.55, color=GREY)
        axes.set(title="Test of interaction", xlabel="Studies with p < 0.05", xlim=(0, 1.04), xticks=[0, 0.5, 1])
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
        percent_axis(axes.xaxis)
    legend_below(figure)
    return figure


def schemes(tables: ScenarioTables) -> Figure:
    rows = first_of(where(tables.overall(tables.gain), score="ceiling"), "scheme", "scale", "comparator")
    scales = list(rows["scale"].unique())
    groups = _groups(rows, "threshold")
    numbers = pd.to_numeric(pd.Series(scales, index=scales), errors="coerce")
    place = numbers if numbers.notna().all() else pd.Series(range(len(scales)), index=scales)
    figure, all_axes = panels(1, len(groups), height=0.45)
    for axes, (threshold, own) in zip(all_axes, groups, strict=True):
        own = own.assign(x=own["scale"].map(place), label=variant_labels(own.drop(columns="scale")))
        for index, (label, series) in enumerate(own.groupby("label", sort=False)):
            series = series.sort_values("x")
            style = point(index) | line(index)
            axes.plot(series["x"], 1000 * series["gain"], **style, markerfacecolor="none", label=label.capitalize())
        axes.axhline(1000 * own["mcid"].iloc[0], **_MCID)
        axes.set(title=_title(threshold), xlabel="Factor on the true effects")
        axes.grid(axis="y")
        if numbers.isna().any():
            axes.set_xticks(place, [scale.replace(";", "\n") for scale in scales], fontsize="small")
    all_axes[0].set_ylabel("Ceiling's gain per 1,000")
    legend_below(figure, 2)
    return figure


FIGURES = {figure.__name__: figure for figure in (gain, cases, power, curve, attribution, modifiers, schemes)}


def draw(name: str, tables: ScenarioTables) -> Figure:
    """The figure of that name, unless its scenario's first results are blank in this copy."""
    if pd.isna(tables.overall(tables.gain)["gain"].iloc[0]):
        return nothing_to_show("Too few patients or events stand behind this figure to share it.")
    return FIGURES[name](tables)
