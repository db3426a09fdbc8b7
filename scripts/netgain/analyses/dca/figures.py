"""Figures of the clinical model's decision curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from netgain.figures.decision import Curve, draw_curve, draw_decision_curves, threshold_axis
from netgain.figures.settings import FigureSettings
from netgain.figures.style import TREAT_ALL, TREAT_NONE, legend_below, line, nothing_to_show, panels
from netgain.labels import rows

_TOO_FEW = "Too few patients or events to show these curves."


@dataclass(frozen=True)
class DcaFigureSettings(FigureSettings):
    """The equation in `use`, and the `thresholds` to mark."""

    use: str
    thresholds: Sequence[float]


def _curve(table: pd.DataFrame, measure: str, index: int, label: str, *, band: bool = False) -> Curve:
    limits = (table[f"{measure}_lower"], table[f"{measure}_upper"]) if band else None
    return Curve(table["threshold"], table[measure], line(index) | {"label": label}, limits)


def _span(table: pd.DataFrame) -> tuple[float, float]:
    return table["threshold"].min(), table["threshold"].max()


def decision_curve(curves: pd.DataFrame, in_use: str, marks: Sequence[float]) -> Figure:
    """The equation in use and the published one on observed outcomes, and what the first expects of itself."""
    scenarios = dict(list(curves.groupby("scenario")))
    own = scenarios["observed"]
    measure = "net_benefit" if own["net_benefit"].notna().any() else "apparent"
    if own[measure].isna().all():
        return nothing_to_show(_TOO_FEW)
    refit = "Refitted model, corrected for optimism" if measure == "net_benefit" else "Refitted model, not corrected"
    name = {"refit": refit, "published": "Published equation"}.get(in_use, "Given equation")
    models = [_curve(own, measure, 0, name, band=measure == "net_benefit")]
    if "published_rule_observed" in scenarios and in_use != "published":
        models.append(_curve(scenarios["published_rule_observed"], "net_benefit", 1, "Published equation"))
    models.append(_curve(scenarios["baseline"], "net_benefit", 3, "Expected, if its risks were true"))
    defaults = [
        Curve(own["threshold"], own["treat_all"], TREAT_ALL),
        Curve(own["threshold"], 0 * own["threshold"], TREAT_NONE),
    ]
    figure, (axes,) = panels()
    draw_decision_curves(axes, models, defaults, _span(own), marks)
    axes.set_ylabel(f"Net benefit per 1,000 {rows()}")
    legend_below(figure)
    return figure


def yields(curves: pd.DataFrame) -> Figure:
    """Observed true and false positives of the equation in use, and the gain that a simulated marker must reach."""
    own, expected = (curves[curves["scenario"] == name] for name in ("observed", "baseline"))
    if own["tp_per_1000"].isna().all():
        return nothing_to_show(_TOO_FEW)
    figure, all_axes = panels(1, 3, height=0.34)
    measures = (
        (own, "tp_per_1000", "True positives", 1),
        (own, "fp_per_1000", "False positives", 1),
        (expected, "mcid", "Gain that would matter", 1000),
    )
    for axes, (table, measure, title, scale) in zip(all_axes, measures, strict=True):
        draw_curve(axes, _curve(table, measure, 0, title, band=True), scale)
        threshold_axis(axes, _span(table))
        axes.set(title=title, ylim=(0, None))
    all_axes[0].set_ylabel(f"Per 1,000 {rows()}")
    return figure
