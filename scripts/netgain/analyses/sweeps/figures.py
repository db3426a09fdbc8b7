"""Figures of the architecture sweeps and the polygenic benchmark."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netgain.analyses.sweeps.labels import describe, first_setting, setting_labels, some_of
from netgain.figures.settings import FigureSettings
from netgain.figures.style import (
    GREY,
    INK,
    MARKERS,
    REFERENCE,
    legend_below,
    line,
    nothing_to_show,
    panels,
    percent_label,
)

_MOST_LINES = 10
# Settings get lines of their own in this order while there is room, and are otherwise held at their first value.
_PRIORITY = (
    *("linkage_rho", "estimation", "tag_r", "candidates", "raf_spread", "pathway_share", "centre", "sigma"),
    *("block_size", "scheme", "equation", "population"),
)
_NO_MCID = "The clinical model flags no one at these thresholds, so there is no MCID to reach."
_TOP_RATIO = 3
_SCHEME_STYLES: list[dict[str, Any]] = [{"color": INK}, {"color": GREY, "linestyle": "--"}]


@dataclass(frozen=True)
class SweepsFigureSettings(FigureSettings):
    """The scenarios that get a `heat_map`, and those that get a `frontier`."""

    heat_map: Sequence[str]
    frontier: Sequence[str]


def _grid(rows: pd.DataFrame, extra_height: float) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """Panels for the first two thresholds by up to three frequencies, each with its rows."""
    thresholds = rows["threshold"].unique()[:2]
    frequencies = some_of(rows["raf"], 3)
    height = 0.07 + 0.26 * len(thresholds) + extra_height
    figure, all_axes = panels(len(thresholds), len(frequencies), height=height, sharex=True, sharey=True)
    for axes in all_axes[-len(frequencies) :]:
        axes.set_xlabel("Odds ratio per allele")
    parts = []
    for axes, (threshold, raf) in zip(all_axes, product(thresholds, frequencies), strict=True):
        axes.set_title(f"Threshold {percent_label(threshold)}, frequency {percent_label(raf)}", fontsize="small", y=1)
        parts.append(rows[(rows["threshold"] == threshold) & (rows["raf"] == raf)])
    return figure, zip(all_axes, parts, strict=True)


def _note(figure: Figure, text: str) -> None:
    if text:
        figure.suptitle(textwrap.fill(text, 110), fontsize="small", x=0.01, ha="left")


def heat_map(cells: pd.DataFrame) -> Figure:
    """Gain as a multiple of the MCID by loci and odds ratio in a scenario's first setting, with the MCID's contour."""
    shown = first_setting(cells)
    rows = shown.dropna(subset="ratio")
    if rows.empty:
        return nothing_to_show(_NO_MCID)
    figure, parts = _grid(rows, 0)
    for axes, part in parts:
        ratio = part.pivot(index="n_loci", columns="odds_ratio", values="ratio")
        edges = (np.arange(size + 1) - 0.5 for size in ratio.shape[::-1])
        mesh = axes.pcolormesh(*edges, ratio.to_numpy(), cmap="Blues", vmin=0, vmax=_TOP_RATIO, rasterized=True)
        axes.add_collection(LineCollection(_boundary(ratio.to_numpy() >= 1), color=INK, capstyle="projecting"))
    for axis, values in ((axes.xaxis, ratio.columns), (axes.yaxis, ratio.index)):
        ticks = np.arange(len(values) - 1, -1, -math.ceil(len(values) / 5))
        axis.set_ticks(ticks, [f"{value:g}" for value in values[ticks]])
    figure.supylabel("Loci")
    bar = figure.colorbar(
        mesh, ax=figure.axes, extend="max", aspect=30, pad=0.02, label="Gain ÷ gain that would matter"
    )
    bar.ax.axhline(1, color=INK)
    _note(figure, f"Shown for {setting_labels(cells).iloc[0]}" if len(shown) < len(cells) else "")
    return figure


def _boundary(reached: np.ndarray) -> list[Any]:
    """The edges between cells that reach the MCID and cells that do not."""
    across = [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(reached, axis=0))]
    return across + [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(reached, axis=1))]


def _few_settings(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that fit in one figure, and what was left out to get there."""
    variants = rows["variant"].unique()
    notes = []
    if len(variants) > _MOST_LINES:
        rows = rows[rows["variant"].isin(variants[:_MOST_LINES])]
        notes.append(f"the first {_MOST_LINES} variants")
    shown = ["variant"]
    for axis in _PRIORITY:
        if len(rows[[*shown, axis]].drop_duplicates()) <= _MOST_LINES:
            shown.append(axis)
            continue
        by_variant = rows.groupby("variant", sort=False)[axis]
        # The first axis to vary gets as many lines as fit; a later one would multiply them.
        room = _MOST_LINES if len(rows[shown].drop_duplicates()) == 1 else 1
        held = rows[by_variant.transform("nunique") > 1].drop_duplicates("variant")
        rows = rows[
            rows[axis].isin(rows[axis].unique()[:room]) if room > 1 else rows[axis] == by_variant.transform("first")
        ]
        if room > 1:
            shown.append(axis)
            notes.append(f"the first {room} values of {axis}")
        else:
            notes.append(" or ".join(dict.fromkeys(describe(cell, [axis]) for _, cell in held.iterrows())))
    return rows, notes


def frontier(frontiers: pd.DataFrame) -> Figure:
    """The fewest loci that reach the MCID against the odds ratio, with a line per setting."""
    rows = frontiers[(frontiers["kind"] == "min_loci") & (frontiers["mcid"] > 0)]
    if rows.empty:
        return nothing_to_show(_NO_MCID)
    rows = rows[rows["criterion"] == ("median" if (rows["criterion"] == "median").any() else "known")]
    rows, notes = _few_settings(rows)
    rows = rows.assign(label=setting_labels(rows)).sort_values("odds_ratio", kind="stable")
    labels = list(rows.sort_index()["label"].unique())
    columns = 3 if max(map(len, labels)) <= 32 else 2
    figure, parts = _grid(rows, 0.025 * math.ceil(len(labels) / columns))
    most = frontiers["n_loci"].max()
    none = 1.15 * most
    for axes, part in parts:
        for label, own in part.groupby("label"):
            index = labels.index(label)
            style = line(index)
            style.update(
                marker=MARKERS[(index + 2 * (index // len(MARKERS))) % len(MARKERS)], markersize=3, linewidth=1
            )
            # A line's "none" has a height of its own, so that lines do not hide each other there.
            height = own["value"].fillna(none + 0.12 * most * (index + 0.5 - len(labels) / 2) / max(len(labels), 4))
            axes.plot(own["odds_ratio"], height, **style, markerfacecolor="white", label=textwrap.fill(str(label), 55))
        axes.axhspan(1.06 * most, 1.24 * most, color="#F0F0F0", linewidth=0, zorder=0)
        axes.grid(axis="y")
    ticks = [
        tick for tick in MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(0, most) if 0 < tick <= most
    ]
    axes.set_yticks([*ticks, none], [*(f"{tick:g}" for tick in ticks), "none"])
    axes.set_ylim(0, 1.24 * most)
    for axes in figure.axes[:: len(some_of(rows["raf"], 3))]:
        axes.set_ylabel("Fewest loci")
    handles = {handle.get_label(): handle for axes in figure.axes for handle in axes.lines}
    if len(labels) > 1:
        shown = [label for label in (textwrap.fill(label, 55) for label in labels) if label in handles]
        figure.legend([handles[label] for label in shown], shown, loc="outside lower center", ncols=columns)
    _note(figure, f"Shown for {', '.join(notes)}" if notes else "")
    return figure


def polygenic(gains: pd.DataFrame) -> Figure:
    """A polygenic score's gain as a multiple of the MCID: by its strength if known exactly, and by its accuracy."""
    rows = gains.dropna(subset="ratio")
    if rows.empty:
        return nothing_to_show(_NO_MCID)
    thresholds = rows["threshold"].unique()[:2]
    schemes = rows["scheme"].unique()
    curves = sorted(rows.loc[rows["accuracy"] < 1, "or_per_sd"].unique())
    columns = 2 if curves else 1
    figure, all_axes = panels(len(thresholds), columns, height=0.12 + 0.28 * len(thresholds), sharey="row")
    for row, threshold in enumerate(thresholds):
        own = rows[rows["threshold"] == threshold]
        (strength, *accuracy) = all_axes[row * columns :][:columns]
        for scheme, style in zip(schemes, _SCHEME_STYLES, strict=False):
            exact = own[(own["scheme"] == scheme) & (own["accuracy"] == 1)]
            marker = "o" if len(exact) < 10 else ""
            strength.plot(exact["or_per_sd"], exact["ratio"], **style, marker=marker, label=f"{scheme} recentring")
        strength.set(xlabel="Odds ratio per SD", ylabel="Gain ÷ gain that would matter")
        strength.set_title(f"Threshold {percent_label(threshold)}: a perfect score")
        for axes in accuracy:
            for index, odds_ratio in enumerate(curves):
                curve = own[(own["scheme"] == schemes[0]) & (own["or_per_sd"] == odds_ratio)]
                axes.plot(curve["accuracy"], curve["ratio"], **line(index), label=f"{odds_ratio:g} per SD")
            axes.set_xlabel("Accuracy (correlation with the true score)")
            axes.set_title(f"An estimated score, {schemes[0]} recentring")
    for axes in all_axes:
        axes.axhline(1, **REFERENCE, label="Would matter")
        axes.grid(axis="y")
    legend_below(figure, 4)
    return figure
