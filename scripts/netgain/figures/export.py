"""A figure as PNG, SVG or PDF, at one physical size and with bytes that repeat."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from PIL.PngImagePlugin import PngImageFile, PngInfo

from netgain.figures.canvas import Canvas
from netgain.figures.png import png_bytes
from netgain.figures.style import GREY, house_style
from netgain.figures.text_layouts import remembered_layouts
from netgain.figures.ticks import spare_ticks
from netgain.figures.wording import apply_labels, description
from netgain.labels import labelled

_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def render(
    draw: Callable[[], Figure],
    formats: Sequence[str],
    *,
    width_in: float,
    dpi: int,
    simulated: bool = False,
    horizon: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> list[bytes]:
    """Call `draw` in the house style, and save its figure in each format.

    The PNG is exactly round(width_in * dpi) pixels wide and records its resolution. The other formats have its
    size and its layout. A figure of `simulated` data says so itself, since it may travel without the report.
    So does one whose risks are by a `horizon`.
    It is worded with the config's `labels`, and the PNG holds its description for the report's screen-reader text.
    """
    with mpl.rc_context(), labelled(labels or {}), remembered_layouts():
        mpl.rcdefaults()  # a user's matplotlibrc could crop the figure or change its look
        mpl.rcParams.update(house_style(width_in))
        figure = draw()
        apply_labels(figure)
        described = description(figure)
        if about := ". ".join(["Simulated data"] * simulated + [f"Risks by {horizon}"] * bool(horizon)):
            note = "\n".join(filter(None, [about, figure.get_suptitle()]))
            figure.suptitle(note, x=0.995, ha="right", color=GREY, fontsize="small")
        # Matplotlib cuts off a fractional pixel, so snap to whole ones and err upwards.
        width, height = ((round(inches * dpi) + 1e-10) / dpi for inches in figure.get_size_inches())
        figure.set_size_inches(width, height)
        figure.set_dpi(dpi)
        canvas = Canvas(figure)
        spare_ticks(figure)
        # Laid out once, here. With a layout engine, `savefig` would first draw the whole figure to no output.
        if engine := figure.get_layout_engine():
            for axes in figure.axes:
                axes.spines[:].set_in_layout(False)  # they lie within the labels, and are slow to measure
            engine.execute(figure)
        figure.set_layout_engine(None)
        files = [_png(canvas, described) if kind == "png" else _vector(figure, kind) for kind in formats]
        canvas.free_pixels()
        return files


def _png(canvas: Canvas, described: str) -> bytes:
    canvas.draw()
    return png_bytes(np.asarray(canvas.buffer_rgba()), canvas.figure.dpi, described)


def _vector(figure: Figure, kind: str) -> bytes:
    if kind == "pdf":
        _embed_outlines_only()
    out = io.BytesIO()
    figure.savefig(out, format=kind, dpi=figure.dpi, **_OPTIONS[kind])
    return out.getvalue()


@cache
def _embed_outlines_only() -> None:
    """A PDF's text is already set, so its font needs no tables for setting text. They are slow to cut down."""
    from fontTools.subset import Options

    getattr(Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "MATH", "kern"])


def png_resolution(png: bytes) -> float | None:
    """The pixels per inch that a PNG records, or None. It stores whole pixels per metre, so 300 reads as 299.9994."""
    with PngImageFile(io.BytesIO(png)) as image:
        return image.info["dpi"][0] if "dpi" in image.info else None


def with_png_resolution(png: bytes, dpi: float) -> bytes:
    """The same pixels and text, recorded at `dpi` pixels per inch. For PNGs of 8 bits a channel, as ours are."""
    out = io.BytesIO()
    notes = PngInfo()
    with PngImageFile(io.BytesIO(png)) as image:
        for key, text in image.text.items():
            notes.add_text(key, text)
        image.save(out, "png", dpi=(dpi, dpi), pnginfo=notes)
    return out.getvalue()
