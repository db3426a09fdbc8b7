"""A nomogram on the page. It is laid out in points (x) and in lines of text (y)."""

import textwrap
from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netgain import labels
from netgain.analyses.paper.figures_scales import (
    MOST_LINES,
    RISKS,
    Nomogram,
    NomogramScale,
    TwoNomograms,
    nomogram,
    two_nomograms,
)
from netgain.analyses.paper.instruments import Instrument
from netgain.figures.style import BLUE, INK, VERMILION, nothing_to_show, panels, percent_label

_X_LIMITS = (-42, 106)
_TITLE_CHARACTERS = 30
_LINE_HEIGHT = 1.25  # in font sizes
_CHARACTER_WIDTH = 0.56  # of small type, in font sizes
_TICK = 0.3
_CHART_LINES = 26
_CHART_GRID = 60

Lines = list[tuple[NomogramScale, str]]  # each with its colour


def nomogram_figure(instruments: Mapping[str, Instrument], name: str | None) -> Figure:
    """Of the model `name`."""
    if name is None or name not in instruments:
        return nothing_to_show("There is no nomogram: this copy has no complete equation with finite estimates.")
    instrument = instruments[name]
    title = labels.capital(labels.model(name))
    if instrument.competing and (both := two_nomograms(instrument)):
        parts = {
            f"{title}: points for the event": _lines(both.event),
            "Points for the competing cause": _lines(both.competing),
        }
        figure = _page(parts, below=_CHART_LINES)
        _chart(figure, both)
        spans = ["Points for the event.", *_spans(both.event), "For the competing cause.", *_spans(both.competing)]
        figure.axes[0].set_label(" ".join(["Nomogram.", *spans]))
        return figure
    if not instrument.competing and (found := nomogram(instrument)):
        figure = _page({title: [*_lines(found), *zip(_totals(found), (INK, VERMILION), strict=False)]})
        figure.axes[0].set_label(_description(found))
        return figure
    return nothing_to_show(f"A nomogram would need over {MOST_LINES} lines, or be flat. Use the calculator.")


def _lines(found: Nomogram) -> Lines:
    """The ruler of points, and the variables' scales."""
    ruler = np.arange(0, 101, 10.0)
    points = NomogramScale("Points", [f"{value:g}" for value in ruler], ruler, of_levels=False)
    return [(points, INK), *((scale, BLUE) for scale in found.scales)]


def _page(parts: Mapping[str, Lines], below: float = 0.0) -> Figure:
    """Each heading above its lines, and then room for `below` more lines of text."""
    font = mpl.rcParams["font.size"]
    width = 72 * mpl.rcParams["figure.figsize"][0]
    character = _CHARACTER_WIDTH * font * np.ptp(_X_LIMITS) / width
    figure, (axes,) = panels()
    y = 0.0
    for heading, lines in parts.items():
        axes.text(_X_LIMITS[0] + 1, y + 1.5, heading, weight="bold", va="center")
        y += 2.5
        for scale, colour in lines:
            y = _draw(axes, scale, colour, y + (scale.title == "Total points"), character)
    figure.set_layout_engine("none")
    figure.set_figheight((y + below) * _LINE_HEIGHT * font / 72)
    axes.set(position=(0, 0, 1, 1), xlim=_X_LIMITS, ylim=(y + below, 0))
    axes.set_axis_off()
    return figure


def _chart(figure: Figure, both: TwoNomograms) -> None:
    """Lines of equal risk over the two totals, under the scales and as wide as they are."""
    page = figure.axes[0]
    line = 1 / page.get_ylim()[0]
    left = -_X_LIMITS[0] / np.ptp(_X_LIMITS)
    axes = figure.add_axes((left, 4 * line, 100 / np.ptp(_X_LIMITS), (_CHART_LINES - 7) * line))
    across = np.linspace(0, both.event.most_points, _CHART_GRID)
    up = np.linspace(0, both.competing.most_points, _CHART_GRID)
    risk = both.risks(across, up)
    levels = RISKS[(risk.min() < RISKS) & (risk.max() > RISKS)]
    if len(levels) < 4:  # a narrow range of risks needs finer marks
        levels = np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(risk.min(), risk.max()))
    contours = axes.contour(across, up, risk, levels, colors=VERMILION, linewidths=0.9)
    axes.clabel(contours, fmt=percent_label, fontsize="small", colors=INK)
    axes.set(title="Risk", xlabel="Total points for the event", ylabel="Total points for the\ncompeting cause")
    axes.grid()
    axes.set_label(
        f"Lines of equal risk, from {percent_label(risk.min())} to {percent_label(risk.max())}. It rises with the "
        "total for the event, and falls with that for the competing cause."
    )


def _totals(found: Nomogram) -> list[NomogramScale]:
    """The two lowest lines, over the totals that have a risk worth marking."""
    if len(found.totals) < 2:
        return []
    ticks = np.asarray(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(found.totals[0], found.totals[-1]))
    across = 100 / np.ptp(ticks)
    risks = list(map(percent_label, found.risks))
    return [
        NomogramScale("Total points", [f"{tick:zg}" for tick in ticks], across * (ticks - ticks[0]), of_levels=False),
        NomogramScale("Risk", risks, across * (found.totals - ticks[0]), of_levels=False),
    ]


def _draw(axes: Axes, scale: NomogramScale, colour: str, top: float, character: float) -> float:
    """Draw one line with its marks, and return where it ends."""
    tiers = _tiers(scale, character)
    title = textwrap.wrap(scale.title, _TITLE_CHARACTERS, max_lines=3, placeholder="…")
    above = max(len(title) / 2, 1.2 + max(tiers.values()) // 2)
    below = max(len(title) / 2, 0.2 + (max(tiers.values()) + 1) // 2)
    y = top + above
    axes.text(_X_LIMITS[0] + 1, y, "\n".join(title), va="center")
    axes.plot([scale.points.min(), scale.points.max()], [y, y], color=colour, linewidth=1)
    places = scale.points[list(tiers)]
    # Even tiers go up from the line, and odd ones down.
    reach = np.array([(_TICK + tier // 2) * (1 if tier % 2 else -1) for tier in tiers.values()])
    axes.vlines(places, y, y + reach, color=colour, linewidth=0.6)
    for index, place, end in zip(tiers, places, reach, strict=True):
        side = "top" if end > 0 else "bottom"
        axes.text(place, y + end + 0.1 * (end > 0), scale.marks[index], ha="center", va=side, fontsize="small")
    return y + below + 0.7


def _tiers(scale: NomogramScale, character: float) -> dict[int, int]:
    """The tier of each mark that is shown, so that no two texts overlap. A number without room is left out."""
    count = len(scale.marks)
    half = character * (np.array([len(mark) for mark in scale.marks]) + 1) / 2
    # The two ends have the first claim.
    order = sorted(range(count), key=lambda i: i not in (0, count - 1))
    tiers: dict[int, int] = {}
    for i in order:
        taken = {tier for j, tier in tiers.items() if abs(scale.points[i] - scale.points[j]) < half[i] + half[j]}
        tier = min(set(range(count)) - taken)
        if scale.of_levels or tier < 2:
            tiers[i] = tier
    return tiers


def _spans(found: Nomogram) -> list[str]:
    return [
        f"{scale.title}: {scale.points[0]:.0f} points at {scale.marks[0]}, {scale.points[-1]:.0f} at {scale.marks[-1]}."
        for scale in found.scales
    ]


def _description(found: Nomogram) -> str:
    risks = [
        f"A total of {total:.0f} is {percent_label(risk)}."
        for total, risk in zip(found.totals, found.risks, strict=True)
    ]
    return " ".join(["Nomogram.", *_spans(found), *risks[:1], *risks[1:][-1:]])
