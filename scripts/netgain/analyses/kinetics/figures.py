"""Figures of a biomarker's population of curves. None shows a single subject."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netgain import labels as reader
from netgain.analyses.kinetics.report_names import short_words
from netgain.core.frames import named_groups
from netgain.figures.style import BAND, INK, legend_below, line, log_axis, nothing_to_show, panels, words

MODELS = ("independent", "kronecker", "shared")
MOST_PANELS = 24
_DAYS = (0, 1, 3, 7, 14, 30, 90, 365, 1000, 3650, 10_000)
TOO_FEW = "There are too few subjects for this to be shared."
_TICK_GAP_PER_COLUMN = 0.055
_PRIOR_MARGIN = 100
_MOST_NUMBERED = 15
_FEW_DAYS = 6


def model_line(model: str) -> dict[str, Any]:
    return line(MODELS.index(model))


def facets(
    table: pd.DataFrame, keys: Sequence[str], *, most: int = MOST_PANELS, aspect: float = 0.68, **options: Any
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A titled panel for each group of `keys`, with its rows. The figure says so if it has to leave some out."""
    groups = list(table.groupby(list(keys), sort=False))
    count = min(len(groups), most)
    columns = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
    rows = math.ceil(count / columns)
    figure, all_axes = panels(rows, columns, height=0.1 + rows * aspect / max(columns, 1.5), **options)
    for axes, (labels, _) in zip(all_axes, groups, strict=False):
        parts = [part for key, part in zip(keys, labels, strict=True) if key != "stratum" or table[key].nunique() > 1]
        axes.set_title(reader.capital(words(", ".join(map(reader.label, parts)), 80 // columns)))
    for axes in all_axes[count:]:
        axes.remove()
    if len(groups) > count:
        figure.suptitle(f"The first {count} of {len(groups)} panels; the tables hold all.", fontsize="small")
    return figure, [(axes, part) for axes, (_, part) in zip(all_axes[:count], groups, strict=False)]


def day_axis(axes: Axes, last_day: float) -> None:
    """log(1 + days): a rise over days and a decay over years both show, and so does day 0."""
    last_day = max(last_day, 1)
    axes.set_xscale("function", functions=(lambda days: np.log1p(np.maximum(days, -0.9)), np.expm1))
    ticks = [0]
    gap = _TICK_GAP_PER_COLUMN * getattr(axes.get_gridspec(), "ncols", 1) * np.log1p(last_day)
    for day in _DAYS[1:]:
        if day <= last_day and np.log1p(day) - np.log1p(ticks[-1]) >= gap:
            ticks.append(day)
    axes.set(xticks=ticks, xlim=np.expm1(np.log1p(last_day) * np.array([-0.02, 1.02])))
    axes.set_xlabel("Days")


def level_axes(axes: Axes, last_day: float, low: float, high: float) -> None:
    """Days across, and the level on a log scale from `low` to `high`."""
    day_axis(axes, last_day)
    axes.set(yscale="log", ylim=(low / 1.3, high * 1.3), ylabel="Level")
    log_axis(axes, "y")
    axes.minorticks_off()
    axes.grid(axis="y")


def _mark(rows: pd.DataFrame, marker: str) -> str:
    """A line through a few chosen days is not the curve, so those days are marked."""
    return marker if len(rows) <= _FEW_DAYS else ""


def band(axes: Axes, rows: pd.DataFrame, model: str, label: str, limits: tuple[str, str] = ("lower", "upper")) -> None:
    """A median curve and the band between two quantiles."""
    style = model_line(model)
    axes.plot(rows["time_days"], rows["median"], **style, marker=_mark(rows, "o"), label=label)
    axes.fill_between(rows["time_days"], rows[limits[0]], rows[limits[1]], color=style["color"], **BAND)


def _range(axes: Axes, rows: pd.DataFrame, model: str, label: str) -> None:
    for limit in ("q2_5", "q97_5"):
        axes.plot(
            rows["time_days"], rows[limit], **model_line(model), linewidth=0.6, marker=_mark(rows, "_"), label=label
        )


def curves(table: pd.DataFrame) -> Figure:
    """Each model's typical curve with its interval, inside the range of 95% of new subjects."""
    table = table.dropna(subset="median")
    if table.empty:
        return nothing_to_show(TOO_FEW)
    figure, parts = facets(table, ["stratum", "biomarker"])
    for axes, rows in parts:
        for model, own in named_groups(rows, "model"):
            band(axes, own[own["kind"] == "typical"], model, f"{model.capitalize()}: typical subject")
            _range(axes, own[own["kind"] == "new_subject"], model, f"{model.capitalize()}: 95% of new subjects")
        level_axes(axes, rows["time_days"].max(), *_extent(table, rows["biomarker"].iloc[0]))
    legend_below(figure, table["model"].nunique())
    return figure


def _extent(table: pd.DataFrame, biomarker: str) -> tuple[float, float]:
    """One scale for a biomarker in every stratum, which a runaway tail does not stretch."""
    rows = table[(table["biomarker"] == biomarker) & (table["kind"] == "new_subject")]
    high = min(rows["q97_5"].max(), rows["median"].max() * 1e3)
    return max(rows["q2_5"].min(), rows["median"].min() / 1e3, high / 1e10), high


def draw_prior(axes: Axes, rows: pd.DataFrame, low: float, high: float) -> None:
    """What each model's priors say of a new subject, on a scale somewhat wider than `low` to `high`."""
    low = low / _PRIOR_MARGIN
    high = high * _PRIOR_MARGIN
    for model, own in named_groups(rows[rows["kind"] == "new_subject"], "model"):
        logs = own[["q2_5", "q25", "median", "q75", "q97_5"]].clip(np.log(low) - 20, np.log(high) + 20)
        levels = logs.apply(np.exp).assign(time_days=own["time_days"])
        band(axes, levels, model, f"{model.capitalize()}: middle half", ("q25", "q75"))
        _range(axes, levels, model, f"{model.capitalize()}: 95% of curves")
    level_axes(axes, rows["time_days"].max(), low, high)


def prior_curves(prior: pd.DataFrame, posterior: pd.DataFrame) -> Figure:
    """The priors' curves of a new subject, beside the fitted typical curve."""
    prior = prior.dropna(subset="median")
    if prior.empty:
        return nothing_to_show(TOO_FEW)
    figure, parts = facets(prior, ["stratum", "biomarker"])
    for axes, rows in parts:
        keys = rows[["stratum", "model", "biomarker"]].head(1)
        draw_prior(axes, rows, *_extent(posterior, keys["biomarker"].iloc[0]))
        fitted = posterior[posterior["kind"] == "typical"].merge(keys)
        axes.plot(fitted["time_days"], fitted["median"], color=INK, linestyle=":", label="Fitted")
    legend_below(figure, prior["model"].nunique() + 1)
    return figure


def correlation(covariance: pd.DataFrame) -> Figure:
    """The correlations of a subject's parameters, from each model's posterior mean covariance."""
    covariance = covariance.dropna(subset="mean")
    if covariance.empty:
        return nothing_to_show(TOO_FEW)
    figure, parts = facets(covariance[covariance["matrix"] == "total"], ["stratum", "model"], most=6, aspect=0.85)
    for axes, rows in parts:
        labels = [label.rpartition(":") for label in rows["row"].unique()]
        matrix = rows["mean"].to_numpy().reshape(len(labels), -1)
        matrix = matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
        biomarkers = list(dict.fromkeys(biomarker for biomarker, *_ in labels))
        size = len(labels) // len(biomarkers)
        names = [words(name, 14) for name in biomarkers]
        centres = np.arange(len(biomarkers)) * size + (size - 1) / 2
        axes.set_xticks(centres, names, rotation=90 * (len(biomarkers) > 3), fontsize="small")
        if len(labels) <= _MOST_NUMBERED:
            axes.set_yticks(range(len(labels)), [short_words(name) for *_, name in labels], fontsize="x-small")
        else:
            axes.set_yticks(centres, names, fontsize="small")
        if len(labels) * (1 if len(parts) in (1, 2, 4) else 1.5) <= 10:
            for (i, j), value in np.ndenumerate(np.tril(matrix, -1)):
                if value:
                    colour = "white" if abs(value) > 0.6 else INK
                    text = f"{value:z.2f}".replace("0.", ".")
                    axes.text(j, i, text, ha="center", va="center", fontsize="xx-small", color=colour, in_layout=False)
        for edge in np.arange(1, len(biomarkers)) * size - 0.5:
            axes.axhline(edge, color=INK, linewidth=0.5)
            axes.axvline(edge, color=INK, linewidth=0.5)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(True)
    figure.colorbar(image, ax=[axes for axes, _ in parts], shrink=0.7, label="Correlation")
    return figure
