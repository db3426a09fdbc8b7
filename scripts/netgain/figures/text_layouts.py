"""Matplotlib arranges a text's lines anew each time that it measures or draws it. Here that is done once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

_ARRANGING = "_get_layout"
_MOST_REMEMBERED = 5_000
_layouts: dict[tuple[object, ...], Any] = {}


@contextmanager
def remembered_layouts() -> Iterator[None]:
    """Within it, texts with the same words, font and alignment share one layout, which holds no position.

    It is for figures in the house style, which settles all else that a layout depends on.
    """
    arrange = getattr(Text, _ARRANGING)

    def remembered(text: Text, renderer: object) -> Any:
        # Each vector format measures in its own way, and where wrapped lines break depends on the text's position.
        if not isinstance(renderer, RendererAgg) or text.get_wrap():
            return arrange(text, renderer)
        key = (renderer.dpi, *_appearance(text))
        if key not in _layouts:
            _layouts[key] = arrange(text, renderer)
        return _layouts[key]

    if len(_layouts) > _MOST_REMEMBERED:
        _layouts.clear()
    setattr(Text, _ARRANGING, remembered)
    try:
        yield
    finally:
        setattr(Text, _ARRANGING, arrange)


def _appearance(text: Text) -> tuple[object, ...]:
    return (
        text.get_text(),
        text.get_fontproperties().copy(),
        text.get_rotation(),
        text.get_rotation_mode(),
        text.get_horizontalalignment(),
        text.get_verticalalignment(),
        getattr(text, "_multialignment", None),  # these two have no getter
        getattr(text, "_linespacing", None),
    )
