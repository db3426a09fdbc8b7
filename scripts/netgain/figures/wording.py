"""A drawn figure's words: the reader's labels in place of names, and a description for a screen reader."""

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from netgain.errors import listing
from netgain.labels import if_name, in_sentence

_PANELS_DESCRIBED = 3
_MOST_LISTED = 8


def apply_labels(figure: Figure) -> None:
    """Put labels in place of the names and terms in titles, legends and ticks."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            ticks = _tick_texts(axis)
            if (worded := list(map(if_name, ticks))) != ticks:
                axis.set_ticks(axis.get_majorticklocs(), worded)
    for text in _texts(figure):
        if any(map(str.isalpha, text.get_text())):
            text.set_text(in_sentence(if_name(text.get_text())))


def _texts(artist: Artist) -> Iterator[Text]:
    """All but those of ticks. To look among an axis's children would make ticks that may never be drawn."""
    if isinstance(artist, Text):
        yield artist
    for child in [artist.label] if isinstance(artist, Axis) else artist.get_children():
        yield from _texts(child)


def _tick_texts(axis: Axis) -> list[str]:
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def _plain(text: str) -> str:
    return " ".join(text.split())


def description(figure: Figure) -> str:
    """What the figure shows: its panels, their axes, and where each named line runs.

    A panel that has a label (`axes.set_label`) is described by that instead.
    """
    panels = [axes for axes in figure.axes if axes.get_visible() and not str(axes.get_label()).startswith("<")]
    sentences = [f"{len(panels)} panels."] if len(panels) > 1 else []
    sentences += [_panel(axes) for axes in panels[:_PANELS_DESCRIBED]]
    if titles := list(filter(None, map(_title, panels[_PANELS_DESCRIBED:]))):
        sentences.append(f"The other panels: {listing(titles, _MOST_LISTED)}.")
    for side, shared in (("Below", figure.get_supxlabel()), ("At the left", figure.get_supylabel())):
        if shared:
            sentences.append(f"{side}: {_plain(shared).rstrip('.')}.")
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in panels))]
    entries = dict.fromkeys(_plain(text.get_text()) for legend in legends for text in legend.get_texts())
    if others := [entry for entry in entries if entry not in " ".join(sentences)]:
        sentences.append(f"It also shows: {listing(others, _MOST_LISTED)}.")
    return " ".join(filter(None, sentences))


def _title(axes: Axes) -> str:
    return _plain(axes.get_title("left") or axes.get_title())


def _panel(axes: Axes) -> str:
    heading = f"{_title(axes)}." if _title(axes) else ""
    if own := axes.get_label():
        return f"{heading} {own}".strip()
    if not axes.axison:
        texts = filter(None, (_plain(text.get_text()).rstrip(".") for text in axes.texts))
        return f"{heading} {'. '.join(texts)}.".strip()
    named = [line for line in axes.lines if not str(line.get_label()).startswith("_")]
    courses = [_course(line, axes) for line in named[:_MOST_LISTED]]
    return " ".join(filter(None, [heading, _axis(axes.xaxis, "Horizontal"), _axis(axes.yaxis, "Vertical"), *courses]))


def _axis(axis: Axis, direction: str) -> str:
    low, high = sorted(axis.get_view_interval())
    placed = zip(axis.get_majorticklocs(), _tick_texts(axis), strict=True)
    ticks = [_plain(text) for place, text in placed if text and low <= place <= high]
    numeric = len(ticks) > 1 and not any(letter.isalpha() for letter in "".join(ticks))
    extent = listing(ticks, _MOST_LISTED)
    if numeric and not isinstance(axis.get_major_locator(), FixedLocator):
        extent = f"from {_value(axis, low)} to {_value(axis, high)}"
    parts = list(filter(None, [_plain(axis.get_label_text()), extent]))
    return f"{direction} axis: {', '.join(parts)}." if parts else ""


def _course(line: Line2D, axes: Axes) -> str:
    """Where a curve starts and ends inside its panel. Points and reference lines have no course."""
    if line.get_linestyle() == "None" or line.get_transform() != axes.transData:
        return ""
    x, y = np.asarray(line.get_xydata()).T
    left, right = sorted(axes.get_xlim())
    bottom, top = sorted(axes.get_ylim())
    inside = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    if len(inside) < 2:
        return ""
    ends = [f"{_value(axes.yaxis, y[i])} at {_value(axes.xaxis, x[i])}" for i in inside[[0, -1]]]
    return f"{_plain(if_name(str(line.get_label())))}: from {ends[0]} to {ends[1]}."


def _value(axis: Axis, value: float) -> str:
    """Two significant digits, as a percentage if the axis shows those."""
    rounded = float(f"{value:.2g}")
    shown = axis.get_major_formatter()(rounded)
    return shown if shown.endswith("%") else f"{rounded:zg}".replace("-", "−")
