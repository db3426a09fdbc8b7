"""Matplotlib's pixel canvas, with a memory for text.

Setting type takes a quarter of a figure's time, and a job's figures repeat most of their words and tick labels.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from numpy.typing import NDArray

_REMEMBERED = 2_000


class Canvas(FigureCanvasAgg):
    """For a figure whose size and resolution are settled."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self.renderer = _Renderer(*self.get_width_height(physical=True), figure.dpi)

    def get_renderer(self) -> RendererAgg:
        return self.renderer

    def free_pixels(self) -> None:
        """Once the figure is saved. Its parts refer to each other, and would hold about 10 MB until a collection."""
        vars(self.renderer).clear()


class _Renderer(RendererAgg):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        return _size(s, prop.copy(), self.dpi)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """(x, y) is the start of the baseline, with y counted from the top. Level text goes to the nearest pixel."""
        if ismath or angle or gc.get_rgb()[3] < 1:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        pixels, left, below = _picture(s, prop.copy(), self.dpi, gc.get_rgb())
        self.draw_image(gc, round(x) - left, round(self.height - y) - below, pixels)


@lru_cache(_REMEMBERED)
def _size(text: str, font: FontProperties, dpi: float) -> tuple[float, float, float]:
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, False)


@lru_cache(_REMEMBERED)
def _picture(text: str, font: FontProperties, dpi: float, colour: Any) -> tuple[NDArray[np.uint8], int, int]:
    """The text on a clear ground, lowest row first; and the pixels left of its start and below its baseline."""
    width, height, descent = _size(text, font, dpi)
    margin = math.ceil(font.get_size_in_points() * dpi / 72 / 4)
    below = math.ceil(descent) + margin
    sheet = RendererAgg(math.ceil(width) + 2 * margin, math.ceil(height) + 2 * margin + 1, dpi)
    pen = sheet.new_gc()
    pen.set_foreground(colour)
    sheet.draw_text(pen, margin, sheet.height - below, text, font, 0)
    return np.ascontiguousarray(np.asarray(sheet.buffer_rgba())[::-1]), margin, below
