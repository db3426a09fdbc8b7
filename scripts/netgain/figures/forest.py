"""The forest plot: estimates with intervals between columns of text."""

import textwrap
from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from netgain.figures.canvas import text_width
from netgain.figures.style import BLUE, INK, REFERENCE, VERMILION, log_axis, panels
from netgain.labels import if_name, in_sentence

_ROW_HEIGHT = 0.028
_LEGEND_HEIGHT = 0.035
_HEADING_CHARACTERS = 100
_TEXT_SHARE = 0.68  # of the figure's width
_ROWS_DESCRIBED = 12  # at each end
_GAP = 1.1  # between columns, in units of the type size
_COLOURS = {"study": BLUE, "pooled": INK, "prediction": VERMILION}


def forest_height(rows: int) -> float:
    """The `height` of a figure with this many rows."""
    return 0.13 + _ROW_HEIGHT * rows


def without_repeats(columns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Columns of text in which a cell is blank if it, and all to its left, are as in the row above."""
    rows = list(zip(*columns.values(), strict=True))
    return {
        header: ["" if i and row[: depth + 1] == rows[i - 1][: depth + 1] else row[depth] for i, row in enumerate(rows)]
        for depth, header in enumerate(columns)
    }


def under_headings(rows: pd.DataFrame, headings: Sequence[str]) -> pd.DataFrame:
    """`rows` with an empty row wherever their `headings` change, which has the new one in the column `heading`."""
    starts = [i for i, heading in enumerate(headings) if i == 0 or heading != headings[i - 1]]
    own = pd.DataFrame({"heading": [headings[i] for i in starts]}, index=np.array(starts) - 0.5)
    spaced = pd.concat([rows.reset_index(drop=True), own]).sort_index(ignore_index=True)
    return spaced.fillna(dict.fromkeys(spaced.select_dtypes("str").columns, ""))


def with_limits(estimate: float, lower: float, upper: float) -> str:
    """For a column of text: three significant digits each, and nothing for what is missing."""

    def digits(value: float) -> str:
        return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z#.3g}"

    limits = f" ({digits(lower)} to {digits(upper)})" if np.isfinite(lower) else ""
    return "" if np.isnan(estimate) else (digits(estimate) + limits).replace("-", "−")


def forest(rows: pd.DataFrame, *, with_legend: bool = False, **options: object) -> Figure:
    """A figure of one forest plot, with room for a legend if asked; see `draw_forest`."""
    figure, (axes,) = panels(height=forest_height(len(rows)) + _LEGEND_HEIGHT * with_legend)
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
        `pooled` (a diamond) or `prediction` (a thick bar). A row of NaN shows its text alone, or its `heading`.
    left, right
        Columns of text by their headers.
    limits
        By default every interval is covered. One that these limits cut ends in an arrow.
    """
    kind = rows["kind"].to_numpy() if "kind" in rows else np.full(len(rows), "study")
    estimate, lower, upper = (rows[name].to_numpy(dtype=float) for name in ("estimate", "lower", "upper"))
    y = np.arange(len(rows))
    study = kind == "study"
    bar = kind == "prediction"
    axes.hlines(y[study], lower[study], upper[study], color=BLUE, linewidth=1.1)
    axes.plot(estimate[study], y[study], "s", color=BLUE)
    axes.hlines(y[bar], lower[bar], upper[bar], color=VERMILION, linewidth=3.5)
    for i in np.flatnonzero(kind == "pooled"):
        axes.fill([lower[i], estimate[i], upper[i], estimate[i]], [i, i - 0.35, i, i + 0.35], color=INK, linewidth=0)
    if reference is not None:
        axes.axvline(reference, ymax=1 - 0.9 / (len(rows) + 1.1), **REFERENCE)  # it stops below the headers
    if limits is not None:
        axes.set_xlim(*limits)
        # An estimate without an interval may lie beyond the limits too.
        cuts = (np.fmin(lower, estimate) < limits[0], np.fmax(upper, estimate) > limits[1])
        for cut, edge, arrow in zip(cuts, limits, "<>", strict=True):
            for name, colour in _COLOURS.items():
                if len(ends := y[cut & (kind == name)]):
                    axes.plot(np.full(len(ends), edge), ends, arrow, color=colour, markersize=6, clip_on=False)
    if log:
        log_axis(axes, "x")
    axes.set(ylim=(len(rows) - 0.4, -1.5), yticks=[], xlabel=xlabel)
    axes.spines["left"].set_visible(False)
    left = {header: [in_sentence(if_name(str(cell))) for cell in cells] for header, cells in left.items()}
    _text_columns(axes, left, right)
    values = [with_limits(*row) for row in zip(estimate, lower, upper, strict=True)]
    columns = [*left.items(), *(right or {"estimate and limits": values}).items()]
    if "heading" in rows:
        _headings(axes, rows["heading"].tolist())
        columns.insert(0, ("", rows["heading"].tolist()))
    axes.set_label(_description(xlabel, columns))


def _headings(axes: Axes, headings: Sequence[str]) -> None:
    """From the figure's left edge, across the columns and the plot."""
    place = blended_transform_factory(axes.figure.transSubfigure, axes.transData)
    for y, heading in enumerate(headings):
        if heading:
            text = textwrap.shorten(heading, _HEADING_CHARACTERS, placeholder="…")
            behind = {"color": "white", "pad": 0}
            axes.text(0.006, y, text, transform=place, va="center", style="italic", bbox=behind, in_layout=False)


def _description(xlabel: str, columns: Sequence[tuple[str, Sequence[str]]]) -> str:
    """The plot's text, row by row, for a screen reader."""
    headers = ", ".join(header for header, _ in columns if header)
    cells = zip(*(cells for _, cells in columns), strict=False)
    rows = [", ".join(filter(None, map(str, row))) for row in cells if any(row)]
    if (skipped := len(rows) - 2 * _ROWS_DESCRIBED) > 1:
        rows[_ROWS_DESCRIBED:-_ROWS_DESCRIBED] = [f"{skipped:,} more rows"]
    return " ".join(f"Forest plot: {xlabel}. Each row gives {headers}. {'. '.join(rows)}.".split())


def _text_columns(axes: Axes, left: Mapping[str, Sequence[str]], right: Mapping[str, Sequence[str]]) -> None:
    """Left-aligned columns going outwards from the axes. Their type shrinks if they would crowd out the plot."""
    columns = [(0, header, cells) for header, cells in reversed(list(left.items()))]
    columns += [(1, header, cells) for header, cells in right.items()]
    widths = [[text_width(header, "bold"), *map(text_width, map(str, cells))] for _, header, cells in columns]
    room = _TEXT_SHARE * 72 * mpl.rcParams["figure.figsize"][0]
    size = min(mpl.rcParams["font.size"], room / max(sum(max(column) + _GAP for column in widths), 1))
    reached = [0.0, 0.0]
    for (edge, header, cells), column in zip(columns, widths, strict=True):
        start = reached[edge] + _GAP
        reached[edge] = start + max(column)
        shift = ScaledTranslation(size / 72 * (start if edge else -reached[edge]), 0, axes.figure.dpi_scale_trans)
        place = axes.get_yaxis_transform() + shift
        widest = np.argmax(column)
        for index, cell in enumerate([header, *cells]):
            weight = "normal" if index else "bold"
            text = axes.text(edge, index - 1, str(cell), transform=place, va="center", size=size, weight=weight)
            # Measuring every cell again would take most of the layout's time.
            text.set_in_layout(index in (0, widest))
