"""Importing this draws one small figure, so that the worker's forks find fonts, styles and common letters ready."""

from string import ascii_letters, digits

from matplotlib.figure import Figure

from netgain.figures.export import render
from netgain.figures.style import BAND, legend_below, line, panels

_COMMON = f"{ascii_letters}{digits}.,%()"


def _figure() -> Figure:
    figure, (axes,) = panels(height=0.15)
    axes.plot([0, 1], [0, 1], **line(1), label="0")
    axes.fill_between([0, 1], [0, 1], **BAND)
    axes.set(title=_COMMON, xlabel=_COMMON, yticks=[])
    axes.text(0, 0, _COMMON, size="small")
    legend_below(figure)
    return figure


render(_figure, ["png"], width_in=7, dpi=300)
