"""Forest plots and traces of a meta-analysis."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netgain.analyses.meta.names import TOO_FEW
from netgain.analyses.meta.population import RATES
from netgain.analyses.meta.quantities import quantities
from netgain.analyses.meta.sources import fallbacks
from netgain.core.arrays import Floats
from netgain.figures.forest import draw_forest, forest_height
from netgain.figures.settings import FigureSettings
from netgain.figures.style import BLUE, COLOURS, INK, SKY, nothing_to_show, panels, percent_label
from netgain.labels import capital, label

LABELLED_STUDIES = 80  # more would not fit a page
_UNLABELLED_ROWS = 24
_LABEL_LENGTH = 36
_KEY = "Pooled: the median setting, with its {0} credible interval. New setting: {0} prediction interval."
_CHAINS_TRACED = 4
_POINTS_TRACED = 1000
_POOLED = {
    **{rate: f"Pooled {rate}" for rate in RATES},
    "net_benefit": "Pooled net benefit",
    "net_benefit_treat_all": "Pooled net benefit, treat all",
    "relative_utility": "Pooled relative utility",
}


@dataclass(frozen=True)
class ForestOptions:
    """The keyword arguments of `forest_plot` that are the same for every metric."""

    center: str
    mark_imputed: bool
    interval: float


@dataclass(frozen=True)
class MetaFigureSettings(FigureSettings):
    """`xlim` has each metric's limits, or None to fit them to the data."""

    threshold: float
    forest: ForestOptions
    xlim: Mapping[str, Sequence[float] | None]


def label_columns(forest: pd.DataFrame) -> list[str]:
    """The columns of the forest table that name a study."""
    return list(forest.loc[:, "labels":"estimate"].columns[1:-1])


def forest_plot(
    metric: str,
    forest: pd.DataFrame,
    summary: pd.DataFrame,
    *,
    limits: Sequence[float] | None,
    center: str,
    mark_imputed: bool,
    interval: float = 0.95,
) -> Figure:
    """The studies in ascending order, then the pooled value and the prediction for a new setting."""
    studies = forest[forest["metric"] == metric].sort_values("estimate", kind="stable")
    if summary["median"].isna().all():
        return nothing_to_show(TOO_FEW)
    overall = _overall(metric, summary, center)
    pooled = overall["estimate"].iloc[1]
    signed = metric in ("net_benefit", "relative_utility")
    limits = limits or _covering(pd.concat([studies, overall[overall["kind"] != "text"]]), with_zero=signed)
    labelled = len(studies) <= LABELLED_STUDIES
    names = studies[label_columns(forest)]
    top = studies.assign(kind="study")
    if not labelled:
        names = top = pd.DataFrame({"study": crowd_labels(studies)})
    rows = pd.concat([top, overall], ignore_index=True)

    names = pd.concat([names, pd.DataFrame({names.columns[0]: overall["name"]})]).fillna("")
    left = {_header(str(column)): [shortened(text) for text in labels] for column, labels in names.items()}
    if labelled:
        left["n"] = ["" if pd.isna(size) else f"{size:,.0f}" for size in rows["n"]]
        left["Prev."] = ["" if pd.isna(share) else f"{share:.1%}" for share in rows["prevalence"]]
    decimals = 3 if metric == "net_benefit" and abs(pooled) < 0.05 else 2
    estimates, intervals = zip(*(_numbers(row, decimals, mark_imputed) for _, row in rows.iterrows()), strict=True)
    level = percent_label(interval)
    header = f"{level} CI" if studies["interval_source"].isin(["reported", "frequentist"]).any() else f"{level} CrI"

    figure, (axes,) = panels(height=forest_height(len(rows) + 1))
    rows.loc[rows["kind"] == "text", "estimate"] = np.nan
    right = {"Estimate": estimates, header: intervals}
    xlabel = metric.replace("_", " ").capitalize()
    draw_forest(axes, rows, left=left, right=right, xlabel=xlabel, reference=pooled, limits=limits)
    if not labelled:
        draw_crowd(axes, studies)
    if signed:
        axes.axvline(0, color=INK, linewidth=0.5, zorder=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    note = f"{fallbacks(studies, center=center, marked=mark_imputed and labelled)} {_KEY.format(level)}"
    figure.supxlabel(textwrap.fill(note.strip(), 135), x=0.01, ha="left", size="small")
    return figure


def crowd_labels(studies: pd.DataFrame) -> list[str]:
    """The rows that `draw_crowd` fills."""
    return [f"{len(studies):,} settings", *[""] * _UNLABELLED_ROWS]


def draw_crowd(axes: Axes, studies: pd.DataFrame) -> None:
    """More studies than can have a row each, as thin lines."""
    studies = studies.dropna(subset="estimate")
    y = np.linspace(0, _UNLABELLED_ROWS, len(studies))
    axes.hlines(y, studies["lower"], studies["upper"], color=SKY, linewidth=0.5)
    axes.plot(studies["estimate"], y, "s", color=BLUE, markersize=1)


def _overall(metric: str, summary: pd.DataFrame, center: str) -> pd.DataFrame:
    """The rows under the studies, after an empty one."""
    posterior = summary.set_index(["quantity", "scope"])
    scopes = summary[summary["quantity"] == metric]
    pooled = scopes[scopes["scope"] == "pooled"].iloc[0]
    new = scopes[scopes["scope"] == "predictive"].iloc[0]
    # With few studies the mean of relative utility can lie outside its own interval.
    point = center if pooled["lower"] <= pooled[center] <= pooled["upper"] else "median"
    rows = [
        ["", "text", np.nan, np.nan, np.nan],
        [f"Pooled (posterior {point})", "pooled", pooled[point], pooled["lower"], pooled["upper"]],
        ["New setting", "prediction", np.nan, new["lower"], new["upper"]],
    ]
    if metric == "net_benefit":
        rows.append(["P(useful)", "text", posterior.loc[("prob_useful", "predictive"), "mean"], np.nan, np.nan])
    return pd.DataFrame(rows, columns=["name", "kind", "estimate", "lower", "upper"])


def _covering(rows: pd.DataFrame, *, with_zero: bool) -> tuple[float, float]:
    values = np.append(rows[["estimate", "lower", "upper"]].to_numpy(dtype=float), [0.0] * with_zero)
    low = np.nanmin(values)
    high = np.nanmax(values)
    padding = max(0.05 * (high - low), 1e-4)
    return low - padding, high + padding


def _header(column: str) -> str:
    return shortened(capital(label(column)))


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…"


def _numbers(row: pd.Series, decimals: int, marked: bool) -> tuple[str, str]:
    """A row's estimate and interval as text."""
    if row.get("estimate_source") == "suppressed":
        return "withheld", ""

    def text(value: float) -> str:
        places = 2 if row["kind"] == "text" else decimals
        return (f"{value:z.{places}f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")

    def mark(sign: str, source: str) -> str:
        return sign * (marked and row["kind"] == "study" and row[source] != "reported")

    return (
        "" if pd.isna(row["estimate"]) else text(row["estimate"]) + mark("†", "estimate_source"),
        "" if pd.isna(row["lower"]) else f"[{text(row['lower'])}; {text(row['upper'])}]{mark('*', 'interval_source')}",
    )


def traces(draws: Mapping[str, Floats], summary: pd.DataFrame, threshold: float) -> Figure:
    """The first chains of the pooled quantities, the variances and the correlations, unless `summary` is blank."""
    if summary["median"].isna().all():
        return nothing_to_show(TOO_FEW)
    length = next(iter(draws.values())).shape[1]
    kept = np.arange(0, length, -(-length // _POINTS_TRACED))
    shown = {name: values[:_CHAINS_TRACED, kept] for name, values in draws.items()}
    pooled = quantities(np.array([shown.pop(f"mean_logit_{rate}") for rate in RATES]), threshold)
    series = {title: pooled[name] for name, title in _POOLED.items()}
    for name, values in shown.items():
        kind, *rates = name.split("_")
        series[f"Variance, {rates[0]}" if kind == "var" else f"Correlation, {rates[0][:4]}. and {rates[1][:4]}."] = (
            values
        )
    figure, all_axes = panels(4, 3, height=0.75, sharex=True)
    for axes, (title, chains) in zip(all_axes, series.items(), strict=True):
        for chain, colour in zip(chains, COLOURS, strict=False):
            axes.plot(kept + 1, chain, color=colour, linewidth=0.3)
        axes.set(title=title, xlim=(0, length))
        axes.locator_params(nbins=4)
    figure.supxlabel("Draw")
    return figure
