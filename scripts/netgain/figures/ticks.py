"""A memory for ticks. Matplotlib places and measures those of a panel nine times over, though it moves only twice."""

from collections.abc import Callable
from typing import Any

from matplotlib.axis import Axis
from matplotlib.figure import Figure

_REPEATED = ("_update_ticks", "_get_ticklabel_bboxes")


def remember_ticks(figure: Figure) -> None:
    """For a finished figure, in which only the layout is still to change."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            for name in _REPEATED:
                if method := getattr(axis, name, None):  # they are private, so a later Matplotlib may lack them
                    setattr(axis, name, _until_moved(axis, method))


def _until_moved(axis: Axis, method: Callable[..., Any]) -> Callable[..., Any]:
    """`method`, giving its latest answer again while the axis has the same canvas, place and limits."""
    latest: dict[tuple[object, ...], Any] = {}

    def remembered(*arguments: Any, **options: Any) -> Any:
        place = (axis.figure.canvas, *axis.axes.bbox.bounds, *axis.get_view_interval())
        if place not in latest:
            latest.clear()
            latest[place] = method(*arguments, **options)
        return latest[place]

    return remembered
