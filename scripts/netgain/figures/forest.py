"""The forest plot: estimates with intervals between columns of text."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netgain.figures.style import BLUE, INK, REFERENCE, VERMILION, log_axis, panels

_ROW_HEIGHT = 0.028


def forest_height(rows: int) -> float:
    """The `height` of a figure with this many rows."""
    return 0.13 + _ROW_HEIGHT * rows


def forest(rows: pd.DataFrame, **options: object) -> Figure:
    """A figure of one forest plot; see `draw_forest`."""
    figure, (axes,) = panels(height=forest_height(len(rows)))
    draw_forest(axes, rows, **options)  # type: ignore[arg-type]
    return figure


def draw_forest(
    axes: Axes,
    rows: pd.DataFrame,
    *,
    left: Mapping[str, Sequence[str]],
    right: Mapping[str, Sequence[str]],
    xlabel: str,
    reference: float | None = None,
    log: bool = False,
    limits: Sequence[float] | None = None,
) -> None:
    """Draw `rows` from the top down, at y = 0, 1, 2, ...

    Parameters
    ----------
    rows
        `estimate`, `lower`, `upper`, and optionally `kind`: `study` (a square with whiskers, the default),
        `pooled` (a diamond) or `prediction` (a thick bar). A row of NaN shows its text alone.
    left, right
        Columns of text by their headers.
    limits
        By default every interval is covered. One that these limits cut ends in an arrow.
    """
    kind = rows["kind"].to_numpy() if "kind" in rows else np.full(len(rows), "study")
    estimate, lower, upper = (rows[name].to_numpy(dtype=float) for name in ("estimate", "lower", "upper"))
    y, study, bar = np.arange(len(rows)), kind == "study", kind == "prediction"
    axes.hlines(y[study], lower[study], upper[study], color=BLUE, linewidth=1.1)
    axes.plot(estimate[study], y[study], "s", color=BLUE)
    axes.hlines(y[bar], lower[bar], upper[bar], color=VERMILION, linewidth=3.5)
    for i in np.flatnonzero(kind == "pooled"):
        axes.fill([lower[i], estimate[i], upper[i], estimate[i]], [i, i - 0.35, i, i + 0.35], color=INK, linewidth=0)
    if reference is not None:
        axes.axvline(reference, **REFERENCE)
    if limits is not None:
        axes.set_xlim(*limits)
        for cut, edge, arrow in ((lower < limits[0], limits[0], "<"), (upper > limits[1], limits[1], ">")):
            axes.plot(np.full(cut.sum(), edge), y[cut], arrow, color=BLUE, clip_on=False)
    if log:
        log_axis(axes, "x")
    axes.set(ylim=(len(rows) - 0.4, -0.6), yticks=[], xlabel=xlabel)
    axes.spines["left"].set_visible(False)
    _text_columns(axes, dict(reversed(list(left.items()))), side=-1)
    _text_columns(axes, right, side=1)


def _text_columns(axes: Axes, columns: Mapping[str, Sequence[str]], side: int) -> None:
    """Left-aligned columns going outwards from one edge of the axes, placed by their measured widths."""
    offset, gap = 0.0, 8.0
    for header, cells in columns.items():
        texts = [
            axes.annotate(
                str(cell),
                (max(side, 0), row),
                (0, 0),
                xycoords=axes.get_yaxis_transform(),
                textcoords="offset points",
                va="center",
                fontweight="bold" if row < 0 else "normal",
                annotation_clip=False,
            )
            for row, cell in enumerate([header, *cells], -1)
        ]
        width = max(text.get_window_extent().width for text in texts) * 72 / axes.figure.dpi
        for text in texts:
            text.set_x(offset + gap if side > 0 else -(offset + gap + width))
        offset += gap + width
