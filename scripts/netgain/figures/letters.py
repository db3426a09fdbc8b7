"""Plain text, set from letters that are each measured and drawn once.

Matplotlib loads every letter's outline anew, to measure a text and again to draw it, which takes a fifth of a figure's
time. Here a line is its letters side by side, with the font's kerning. That is right for the Latin alphabet, but not
for scripts whose letters join or stack, and those are left to Matplotlib.
"""

import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, Kerning, LoadFlags
from numpy.typing import NDArray

_PLAIN = re.compile(r"[ -~\xa0-\xac\xae-\u017f\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u2212\u2264\u2265]+")
_SUBPIXELS = 64  # FreeType's unit of length is this share of a pixel
_ADVANCE_UNITS = 2**16  # and that of an advance, this share


def is_plain(text: str) -> bool:
    """Whether `Letters` can set it."""
    return bool(_PLAIN.fullmatch(text))


@dataclass(frozen=True)
class Outline:
    """In pixels from a letter's origin on the baseline: where its ink ends, and where the next letter starts."""

    left: float
    bottom: float
    right: float
    top: float
    advance: float


class Letters:
    """One font at one size and resolution."""

    def __init__(self, font: FontProperties, dpi: float) -> None:
        self._font = font
        self._file = findfont(font)
        self._dpi = dpi
        self.picture = cache(self._picture)
        self._outline = cache(self._measured)
        self._step = cache(self._kerned_advance)

    def starts(self, text: str) -> list[float]:
        """How far along the baseline each letter's origin lies."""
        return [0.0, *accumulate(map(self._step, text, text[1:]))]

    def size(self, text: str) -> tuple[float, float, float]:
        """Its width, its height, and how much of that is below the baseline."""
        outlines = list(map(self._outline, text))
        top = max(outline.top for outline in outlines)
        bottom = min(outline.bottom for outline in outlines)
        return self.starts(text)[-1] + outlines[-1].advance, top - bottom, -bottom

    def _face(self) -> FT2Font:
        """Never kept, since a fork must open the file for itself."""
        face = get_font(self._file)
        face.clear()
        face.set_size(self._font.get_size_in_points(), self._dpi)
        return face

    def _measured(self, letter: str) -> Outline:
        glyph = self._face().load_char(ord(letter), LoadFlags.NO_HINTING)
        left, bottom, right, top = (edge / _SUBPIXELS for edge in glyph.bbox)
        return Outline(left, bottom, right, top, glyph.linearHoriAdvance / _ADVANCE_UNITS)

    def _kerned_advance(self, letter: str, following: str) -> float:
        face = self._face()
        first, second = (face.get_char_index(ord(own)) for own in (letter, following))
        return self._outline(letter).advance + face.get_kerning(first, second, Kerning.UNFITTED) / _SUBPIXELS

    def _picture(self, letter: str, colour: Any, upright: bool) -> tuple[NDArray[np.uint8], int, int]:
        """The letter on a clear ground, lowest row first; and that row's first pixel, from the letter's origin.

        If it is not `upright`, it is turned to be read from below.
        """
        if not upright:
            pixels, left, bottom = self.picture(letter, colour, True)
            return np.rot90(pixels, -1).copy(), -bottom - len(pixels), left
        outline = self._outline(letter)
        left = math.floor(outline.left) - 1
        bottom = math.floor(outline.bottom) - 1
        top = math.ceil(outline.top) + 1
        sheet = RendererAgg(math.ceil(outline.right) + 1 - left, top - bottom, self._dpi)
        pen = sheet.new_gc()
        pen.set_foreground(colour)
        sheet.draw_text(pen, -left, top, letter, self._font, 0)
        return np.asarray(sheet.buffer_rgba())[::-1].copy(), left, bottom


def letters_of(font: FontProperties, dpi: float) -> Letters:
    return _letters_of(font.copy(), dpi)  # the text that owns `font` may yet change it


@cache
def _letters_of(font: FontProperties, dpi: float) -> Letters:
    return Letters(font, dpi)
