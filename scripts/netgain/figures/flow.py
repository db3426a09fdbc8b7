"""A flow diagram, of a review's records or of a study's patients."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from netgain.core.stages import Stage
from netgain.figures.style import INK, SKY, panels

_COUNT = "n\u00a0=\u00a0{:,.0f}"
# The flow diagram is laid out in shares of the width (x) and in lines of text (y).
_BAND = (0.005, 0.05)
_MAIN = (0.08, 0.47)
_SIDE = (0.54, 0.995)
_LINE_HEIGHT = 1.45  # in font sizes
_CHARACTER_WIDTH = 0.6  # in font sizes
_PADDING = 1.2
_GAP = 1.4


def flow_diagram(stages: Sequence[Stage]) -> Figure:
    """A box for each stage down the page, the removals between two stages beside them, and the phases in a band."""
    font = mpl.rcParams["font.size"]
    width = 72 * mpl.rcParams["figure.figsize"][0]
    per_width = width / (_CHARACTER_WIDTH * font)
    phases = []
    y = _GAP / 2
    for phase, members in groupby(stages, key=lambda stage: stage.phase):
        top = y
        placed = []
        for stage in members:
            main, side = _texts(stage, per_width)
            placed.append((y, main, side))
            y += _height(main) + (_height(side) + _GAP if side else _GAP)
        name = textwrap.wrap(phase, max(14, len(phase) // 2 + 6), max_lines=2, placeholder="…")
        y = max(y, top + _GAP + _PADDING + 1.15 * max(map(len, name)) * _CHARACTER_WIDTH / _LINE_HEIGHT)
        phases.append((name, top, y - _GAP / 2, placed))

    figure, (axes,) = panels(height=y * _LINE_HEIGHT * font / width)
    figure.set_layout_engine("none")
    axes.set(position=(0, 0, 1, 1), xlim=(0, 1), ylim=(y, 0))
    axes.set_axis_off()
    for name, top, bottom, _ in phases:
        axes.add_patch(Rectangle((_BAND[0], top), _BAND[1] - _BAND[0], bottom - top, color=SKY, alpha=0.4, linewidth=0))
        place = (sum(_BAND) / 2, (top + bottom) / 2)
        axes.text(*place, "\n".join(name), rotation=90, ha="center", va="center", fontweight="bold")
    boxes = [box for *_, placed in phases for box in placed]
    middle = sum(_MAIN) / 2
    for index, (top, main, side) in enumerate(boxes):
        bottom = _box(axes, _MAIN, top, main, "center")
        if index + 1 < len(boxes) and not stages[index].is_last:
            _arrow(axes, (middle, bottom), (middle, boxes[index + 1][0]))
        if side:
            level = (bottom + _GAP / 2 + _box(axes, _SIDE, bottom + _GAP / 2, side, "left")) / 2
            _arrow(axes, (middle, level), (_SIDE[0], level))
    return figure


def _texts(stage: Stage, per_width: float) -> tuple[list[str], list[str]]:
    """The wrapped lines of a stage's box and of its box of removals."""

    def wrapped(entries: list[tuple[str, float]], span: tuple[float, float], indent: str = "") -> list[str]:
        room = int((span[1] - span[0] - 0.03) * per_width)
        texts = (f"{label} ({'too few to show' if pd.isna(n) else _COUNT.format(n)})" for label, n in entries)
        return [line for text in texts for line in textwrap.wrap(text, room, subsequent_indent=indent)]

    return wrapped([(stage.label, stage.n), *stage.details], _MAIN), wrapped(stage.removed, _SIDE, "    ")


def _height(lines: list[str]) -> float:
    return len(lines) + _PADDING


def _box(axes: Axes, span: tuple[float, float], top: float, lines: list[str], align: str) -> float:
    """Draw a box of text, and return where it ends."""
    axes.add_patch(Rectangle((span[0], top), span[1] - span[0], _height(lines), fill=False, color=INK, linewidth=0.7))
    for number, line in enumerate(lines):
        x = sum(span) / 2 if align == "center" else span[0] + 0.015
        axes.text(x, top + _PADDING / 2 + number + 0.5, line, ha=align, va="center")
    return top + _height(lines)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
