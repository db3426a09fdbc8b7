"""Imputed beside observed values, from the table `imputation`."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netgain import labels
from netgain.figures import style

_ACROSS = 3
_MOST_PANELS = 24
_KINDS = {"observed": "Observed", "imputed": "Imputed"}


def imputation_figure(table: pd.DataFrame) -> Figure:
    """A panel for each incomplete column of each sample: mean and SD of a number, or the share of each level."""
    groups = list(table.dropna(subset="imputed_mean").groupby(["sample", "column"], sort=False))
    if not groups:
        return style.nothing_to_show("There are no imputed values to show.")
    shown = groups[:_MOST_PANELS]
    across = min(_ACROSS, max(len(shown), 2))
    down = ceil(len(shown) / across)
    most_levels = max(len(rows) for _, rows in shown)
    figure, axes = style.panels(down, across, height=0.05 + down * max(0.2, 0.1 + 0.025 * most_levels))
    for panel, ((sample, column), rows) in zip(axes, shown, strict=False):
        _draw(panel, rows)
        where = f"\nin {labels.sample(sample)}" if table["sample"].nunique() > 1 else ""
        panel.set_title(labels.capital(style.words(column, 28)) + where)
    for panel in axes[len(shown) :]:
        panel.remove()
    if len(groups) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(groups)} columns; the table has them all")
    style.legend_below(figure, 2)
    return figure


def _draw(axes: Axes, rows: pd.DataFrame) -> None:
    is_factor = (rows["kind"] == "factor").all()
    is_yes_no = (rows["kind"] == "yes_no").all()
    places = np.arange(len(rows))
    for index, (kind, label) in enumerate(_KINDS.items()):
        spread = None if is_factor or is_yes_no else rows[f"{kind}_sd"]
        axes.errorbar(rows[f"{kind}_mean"], places + 0.3 * index - 0.15, xerr=spread, label=label, **style.point(index))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_yticks(
        places if is_factor else [], [style.words(level, 16) for level in rows["level"]] if is_factor else []
    )
    axes.grid(axis="x")
    if is_factor or is_yes_no:
        axes.set(xlim=(0, 1), xlabel="Share of rows" if is_factor else "Share with yes")
        style.percent_axis(axes.xaxis)
    else:
        axes.set_xlabel("Mean ± SD")
