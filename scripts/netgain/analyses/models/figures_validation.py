"""Figures of calibration, performance and instability."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netgain.analyses.models.figures import MOST_ROWS, TOO_FEW, grid, model_words, sample_words, title_width, where
from netgain.figures.calibration import Calibration, draw_calibration, top_of
from netgain.figures.forest import draw_forest, forest_height, without_repeats
from netgain.figures.style import GREY, VERMILION, legend_below, line, nothing_to_show, panels, point
from netgain.labels import group

_NO_REFITS = "Nothing was refitted, or there are too few patients or events to show this."
_FORESTS = {"auc": ("AUC", None), "oe_ratio": ("Observed / expected", 1), "calibration_slope": ("Calibration slope", 1)}
_STRIP = 0.24  # the height of the histograms under a curve, as a share of its own


def calibration(curves: pd.DataFrame, spread: pd.DataFrame) -> Figure:
    """Each model's calibration curve with its band, above the risks of its events (up) and non-events (down)."""
    curves = curves[curves["observed"].notna()]
    if curves.empty:
        return nothing_to_show(TOO_FEW)
    shown = list(curves.groupby(["sample", "model"], sort=False))
    bins = dict(list(spread.groupby(["sample", "model"])))
    figure, all_axes = grid(len(shown), row_height=0.36)
    for axes, ((sample, model), rows) in zip(all_axes, shown, strict=False):
        top = top_of(rows["predicted"], rows["observed"])
        style = (line(0) if rows["lower"].notna().any() else point(0)) | {"label": "Observed"}
        draw_calibration(
            axes, [Calibration(rows["predicted"], rows["observed"], style, (rows["lower"], rows["upper"]))], top
        )
        _risks_by_outcome(axes, bins[sample, model], top)
        axes.set_title(model_words(model, title_width(len(shown))) + where(sample, curves))
    figure.supylabel("Observed risk")
    legend_below(figure, 4)
    return figure


def _risks_by_outcome(axes: Axes, bins: pd.DataFrame, top: float) -> None:
    """Each outcome's histogram is scaled to its own highest bar."""
    middle = -_STRIP * top / 2
    edges = np.r_[0, bins["bin_upper"]]
    for column, side, colour, name in (("events", 1, VERMILION, "Events"), ("non_events", -1, GREY, "Non-events")):
        density = bins[column].astype(float).fillna(0) / np.diff(edges)
        heights = 0.9 * side * -middle * density / max(density.max(), 1)
        axes.stairs(middle + heights, edges, baseline=middle, fill=True, color=colour, alpha=0.6, label=name)
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= top])
    axes.set_ylim(2 * middle, top)
    axes.spines["left"].set_bounds(0, top)


def corrected_calibration(table: pd.DataFrame) -> Figure:
    """The lowess curve of each formula, apparent and corrected for optimism."""
    if table["apparent"].isna().all():
        return nothing_to_show(_NO_REFITS)
    figure, all_axes = grid(table["model"].nunique())
    top = top_of(table["predicted"], table["apparent"], table["corrected"])
    for axes, (model, rows) in zip(all_axes, table.groupby("model", sort=False), strict=True):
        series = [
            Calibration(rows["predicted"], rows["apparent"], line(1) | {"label": "Apparent"}),
            Calibration(rows["predicted"], rows["corrected"], line(0) | {"label": "Corrected for optimism"}),
        ]
        draw_calibration(axes, series, top)
        axes.set_title(model_words(model, title_width(len(all_axes))))
    figure.supylabel("Observed risk")
    legend_below(figure)
    return figure


def performance(table: pd.DataFrame) -> Figure:
    """Forest plots of discrimination and calibration, by sample, model and subgroup."""
    table = table.assign(estimate=table["corrected"].fillna(table["estimate"]))
    table = table.iloc[np.lexsort([pd.factorize(table[key])[0] for key in ("model", "sample")])]
    measures = {name: table[table["measure"] == name] for name in _FORESTS}
    if len(measures["auc"]) > MOST_ROWS and table["model"].nunique() > 1:
        last = table["model"].iloc[-1]  # too many rows: only the last model keeps its subgroups
        measures = {name: own[(own["subgroup"] == "all") | (own["model"] == last)] for name, own in measures.items()}
    rows = measures["auc"][:MOST_ROWS]
    if rows["estimate"].isna().all():
        return nothing_to_show(TOO_FEW)
    groups = [group(row.subgroup, row.level) for row in rows.itertuples()]
    models = [model_words(name, 200) for name in rows["model"]]
    left = {"Sample": list(map(sample_words, rows["sample"])), "Model": models, "Group": groups}
    left = {header: cells for header, cells in left.items() if header == "Model" or len(set(cells)) > 1}
    left = without_repeats(left)
    figure, all_axes = panels(1, len(_FORESTS), height=forest_height(len(rows)) + 0.02)
    for position, (axes, (name, (title, ideal))) in enumerate(zip(all_axes, _FORESTS.items(), strict=True)):
        own = measures[name][:MOST_ROWS]
        draw_forest(
            axes, own, left={} if position else left, right={}, xlabel=title, reference=ideal, limits=_limits(own)
        )
    return figure


def _limits(rows: pd.DataFrame) -> tuple[float, float] | None:
    """One small subgroup's interval must not squeeze the rest: the axis stays within -1 to 4."""
    low = np.nanmin([np.inf, rows["lower"].min(), rows["estimate"].min()])
    high = np.nanmax([-np.inf, rows["upper"].max(), rows["estimate"].max()])
    return (max(low, -1), min(high, 4)) if (low < -1 or high > 4) and max(low, -1) < min(high, 4) else None


def instability(table: pd.DataFrame) -> Figure:
    """Where 95% of the refits put the rows that the model gives each risk."""
    if table["lower"].isna().all():
        return nothing_to_show(_NO_REFITS)
    figure, all_axes = grid(table["model"].nunique())
    top = top_of(table["upper"])
    for axes, (model, rows) in zip(all_axes, table.groupby("model", sort=False), strict=True):
        style = line(0) | {"linewidth": 0.8, "label": "The model's own risk"}
        draw_calibration(
            axes, [Calibration(rows["predicted"], rows["predicted"], style, (rows["lower"], rows["upper"]))], top
        )
        axes.set_title(model_words(model, title_width(len(all_axes))))
    figure.supylabel("Risk under 95% of refits")
    return figure
