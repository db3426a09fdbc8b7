"""A figure as PNG, SVG or PDF, at one physical size and with bytes that repeat."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from netgain.figures.style import house_style

_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def render(draw: Callable[[], Figure], formats: Sequence[str], *, width_in: float, dpi: int) -> list[bytes]:
    """Call `draw` in the house style, and save its figure in each format.

    The PNG is exactly round(width_in * dpi) pixels wide and records its resolution.
    """
    images = []
    with mpl.rc_context(house_style(width_in)):
        figure = draw()
        # Matplotlib cuts off a fractional pixel, so snap to whole ones and err upwards.
        width, height = ((round(inches * dpi) + 1e-6) / dpi for inches in figure.get_size_inches())
        figure.set_size_inches(width, height)
        for kind in formats:
            image = io.BytesIO()
            figure.savefig(image, format=kind, dpi=dpi, **_OPTIONS[kind])
            figure.set_layout_engine("none")
            images.append(image.getvalue())
    return images
