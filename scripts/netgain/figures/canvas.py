"""Matplotlib's pixel canvas, on a white ground, with plain text set from remembered `Letters`."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from netgain.figures.letters import is_plain, letters_of

_RULER_DPI = 300  # the usual one, whose letters are measured anyway
_FINE = 24  # pixels to the type size; in coarser type, letters on whole pixels would look unevenly spaced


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
        self.renderer.dpi = self.figure.dpi  # so that its texts can still be measured


class _Renderer(RendererAgg):
    def clear(self) -> None:
        """To opaque white."""
        np.asarray(self.buffer_rgba()).fill(255)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ismath or not is_plain(s):
            return super().get_text_width_height_descent(s, prop, ismath)
        return letters_of(prop, self.dpi).size(s)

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
        """(x, y) is the start of the baseline, with y counted from the top. Each letter goes to the nearest pixel."""
        is_coarse = self.points_to_pixels(prop.get_size_in_points()) < _FINE
        colour = gc.get_rgb()
        if ismath or is_coarse or angle not in (0, 90) or colour[3] < 1 or not is_plain(s):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        letters = letters_of(prop, self.dpi)
        y = self.height - y
        for letter, along in zip(s, letters.starts(s), strict=True):
            pixels, left, bottom = letters.picture(letter, colour, not angle)
            origin = (x, y + along) if angle else (x + along, y)
            self.draw_image(gc, round(origin[0]) + left, round(origin[1]) + bottom, pixels)


@lru_cache(maxsize=4096)
def text_width(text: str, weight: str = "normal") -> float:
    """That of its longest line, in units of the type size."""
    font = FontProperties(weight=weight)
    ruler = _Renderer(1, 1, _RULER_DPI)
    pixels = max(ruler.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
    return float(pixels / ruler.points_to_pixels(font.get_size_in_points()))
