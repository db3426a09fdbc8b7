"""Less work on ticks, which take a third of a figure's time.

Matplotlib builds ticks beyond both ends of an axis, which are never drawn. And it places and measures the ticks of a
panel nine times over, though the panel moves only twice.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from netgain.core.arrays import Floats

_PLACING = ("get_majorticklocs", "get_minorticklocs")
_REPEATED = ("_update_ticks", "_get_ticklabel_bboxes")


def spare_ticks(figure: Figure) -> None:
    """For a finished figure, in which only the layout is still to change."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if not isinstance(axis.get_major_locator(), FixedLocator):  # whose labels may go by their position
                for name in _PLACING:
                    setattr(axis, name, _within_view(axis, getattr(axis, name)))
            for name in _REPEATED:
                setattr(axis, name, _until_moved(axis, getattr(axis, name)))


def _within_view(axis: Axis, method: Callable[[], Floats]) -> Callable[[], Floats]:
    """`method`, without the places beyond the axis's limits."""

    def within() -> Floats:
        places = np.asarray(method())
        low, high = sorted(axis.get_view_interval())
        slack = 1e-9 * (high - low)
        return places[(low - slack <= places) & (places <= high + slack)]

    return within


def _until_moved(axis: Axis, method: Callable[..., Any]) -> Callable[..., Any]:
    """`method`, giving its latest answer again while the axis has the same canvas, place and limits."""
    latest: dict[tuple[object, ...], Any] = {}

    def remembered(*arguments: Any, **options: Any) -> Any:
        pixels = axis.axes.bbox.get_points().round(2).flat
        place = (axis.figure.canvas, *pixels, *axis.get_view_interval())
        if place not in latest:
            latest.clear()
            latest[place] = method(*arguments, **options)
        return latest[place]

    return remembered
