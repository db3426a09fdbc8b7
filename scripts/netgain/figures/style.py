"""The house style: one palette (Okabe and Ito's, colour-blind safe), with line styles that survive grey print."""

import textwrap
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from netgain.labels import label

BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
INK = "#222222"
GREY = "#808080"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
DASHES = (
    "-",
    (0, (5, 2)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (1.2, 1.2)),
    (0, (8, 2, 3, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
)
MARKERS = ("o", "s", "^", "D", "v", "P")

TREAT_ALL: dict[str, Any] = {"color": GREY, "linestyle": (0, (4, 2)), "linewidth": 1.0, "label": "Treat all"}
TREAT_NONE: dict[str, Any] = {"color": INK, "linewidth": 0.8, "label": "Treat none"}
REFERENCE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.9}
BAND: dict[str, Any] = {"alpha": 0.18, "linewidth": 0}

_DESIGN_WIDTH_IN = 7.0


def house_style(width_in: float) -> dict[Any, Any]:
    """Matplotlib settings for figures of this width. Give text relative sizes ("small") so that it follows."""
    return {
        "figure.figsize": (width_in, width_in),
        # The canvas is white already, and painting it again for the figure and each panel is slow.
        "figure.facecolor": "none",
        "axes.facecolor": "none",
        "savefig.facecolor": "white",
        "font.size": 8 * min(width_in / _DESIGN_WIDTH_IN, 1.25),
        "font.family": "DejaVu Sans",
        "text.parse_math": False,  # a user's dollar signs stay dollar signs
        "text.hinting": "no_hinting",  # it serves coarse screens, and takes most of the time that text does
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": INK,
        "axes.linewidth": 0.6,
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # else each title's place is searched for, every time that the panel is measured
        "axes.titleweight": "bold",
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "figure.labelsize": "medium",
        "grid.color": "#E6E6E6",
        "grid.linewidth": 0.5,
        "legend.frameon": False,
        "legend.handlelength": 2.8,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "svg.fonttype": "none",
        "svg.hashsalt": "netgain",
        "pdf.fonttype": 42,
    }


def blank(height: float) -> Figure:
    """A figure without axes, whose height is that share of its width."""
    width = mpl.rcParams["figure.figsize"][0]
    return Figure(figsize=(width, width * height), layout="constrained")


def panels(rows: int = 1, columns: int = 1, *, height: float = 0.55, **options: Any) -> tuple[Figure, list[Axes]]:
    """A `blank` figure of that `height`, and its axes row by row."""
    figure = blank(height)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def line(index: int) -> dict[str, Any]:
    """Colour and dashes of the `index`-th series."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": DASHES[(index + index // len(COLOURS)) % len(DASHES)],
    }


def point(index: int) -> dict[str, Any]:
    """Colour and marker of the `index`-th series."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": "none",
    }


def words(name: object, width: int = 40) -> str:
    """The reader's words for a config name, wrapped."""
    return textwrap.fill(label(name), width)


def legend_below(figure: Figure, columns: int = 3) -> None:
    """One legend under the panels, each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def percent_label(share: float) -> str:
    return f"{100 * share:.4g}%"


def percent_axis(axis: Any) -> None:
    """Show probabilities on `axes.xaxis` or `axes.yaxis` as percentages."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: percent_label(value)))


def log_axis(axes: Axes, which: str) -> None:
    """A log scale on "x" or "y" with plain numbers. Call it after plotting."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    steps = (1.0,) if high > 300 * low else (1.0, 2.0, 5.0) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 6, 8)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def nothing_to_show(reason: str) -> Figure:
    """A declared figure that this run has no content for."""
    figure, (axes,) = panels(height=0.12)
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, wrap=True)
    return figure
