"""Figures of the copula."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netgain.figures.forest import forest, forest_height
from netgain.figures.settings import FigureSettings
from netgain.figures.style import INK, REFERENCE, legend_below, line, panels, point, words

_TARGETS = {"prevalence": "Prevalence", "auc": "AUC"}


@dataclass(frozen=True)
class CopulaFigureSettings(FigureSettings):
    """With the `structure` of the ensemble."""

    structure: str


def z_scores(targets: pd.DataFrame) -> Figure:
    """How far each structure is from each of the paper's figures."""
    names = targets["target"].unique()
    figure, (axes,) = panels(height=forest_height(len(names)) + 0.04)
    for index, (structure, rows) in enumerate(targets.dropna(subset="z").groupby("structure", sort=False)):
        axes.plot(rows["z"], np.arange(len(rows)), **point(index), markerfacecolor="none", label=words(structure))
    for limit in (-2, 0, 2):
        axes.axvline(limit, **REFERENCE)
    axes.set_yticks(range(len(names)), list(map(_target, names)))
    axes.set(xlabel="Standard errors from the published value", ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="y")
    legend_below(figure)
    return figure


def _target(name: str) -> str:
    group, _, predictor = name.partition(": ")
    return _TARGETS.get(name) or f"{words(predictor, 50)}, in {group.replace('_', '-')}"


def correlations(pairs: pd.DataFrame, structure: str) -> Figure:
    """The structure's latent correlations below the diagonal, and the cohort's above it."""
    pairs = pairs[pairs["structure"] == structure]
    names = pd.Index(pd.concat([pairs["predictor_1"], pairs["predictor_2"]]).unique())
    first = names.get_indexer(pairs["predictor_1"])
    second = names.get_indexer(pairs["predictor_2"])
    matrix = np.full((len(names), len(names)), np.nan)
    matrix[second, first] = pairs["correlation"]
    matrix[first, second] = pairs["tetrachoric"]
    figure, (axes,) = panels(height=0.35 + 0.04 * len(names))
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    for row, column in np.argwhere(np.isfinite(matrix)):
        value = matrix[row, column]
        colour = "white" if abs(value) > 0.55 else INK
        axes.text(column, row, f"{value:.2f}".replace("-", "−"), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), [words(name) for name in names], rotation=30, ha="right")
    axes.set_yticks(range(len(names)), [words(name) for name in names])
    axes.set_title(f"Below: {words(structure)}" + ". Above: the cohort" * bool(pairs["tetrachoric"].notna().any()))
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="Latent correlation")
    return figure


def ranges(ensemble: pd.DataFrame) -> Figure:
    """Each parameter's median and 90% range over the ensemble."""
    rows = ensemble.rename(columns={"median": "estimate", "q05": "lower", "q95": "upper"})
    shown = [f"{row.estimate:.2f} ({row.lower:.2f} to {row.upper:.2f})" for row in rows.itertuples()]
    left = {"Parameter": rows["parameter"].tolist()}
    right = {"Median (90% range)": shown}
    return forest(rows, left=left, right=right, xlabel="Added latent correlation", reference=0)


def traces(draws: pd.DataFrame) -> Figure:
    """A few chains of each parameter."""
    groups = list(draws.groupby("parameter", sort=False))
    columns = min(3, len(groups))
    rows = math.ceil(len(groups) / columns)
    figure, all_axes = panels(rows, columns, height=0.08 + 0.17 * rows, sharex=True)
    for axes, (name, chains) in zip(all_axes, groups, strict=False):
        for index, (_, chain) in enumerate(chains.groupby("chain")):
            axes.plot(chain["draw"], chain["value"], color=line(index)["color"], linewidth=0.5)
        axes.set_title(words(name, 24), fontsize="small")
    for axes in all_axes[len(groups) :]:
        axes.set_axis_off()
    figure.supxlabel("Draw")
    figure.supylabel("Added latent correlation")
    return figure
