import io
import re
import struct
import subprocess
import sys
import zlib
from hashlib import sha256
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from netgain.figures.export import png_resolution, render, with_png_resolution
from netgain.figures.style import panels
from support import ENVIRONMENT

FORMATS = ["png", "svg", "pdf"]
LABEL = "<b>x</b> costs $5 & $6"


def draw():
    figure, (axes,) = panels(height=0.37)
    axes.plot([0, 1, 2], [1, 0, 3], "o-")
    axes.set_xlabel(LABEL)
    return figure


def chunks(png):
    """Each chunk's type and data, read without Pillow, after checking its CRC-32."""
    assert zlib.crc32(b"123456789") == 0xCBF43926
    found, at = [], 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        assert zlib.crc32(png[at + 4 : end]) == int.from_bytes(png[end : end + 4])
        found.append((png[at + 4 : at + 8], png[at + 8 : end]))
        at = end + 4
    return found


def densities(png):
    return [struct.unpack(">IIB", data) for kind, data in chunks(png) if kind == b"pHYs"]


@pytest.mark.parametrize(
    ("width_in", "dpi", "pixels", "per_metre"),
    [(7, 300, 2100, 11811), (180 / 25.4, 300, 2126, 11811), (3.3, 110, 363, 4331), (4.1, 50, 205, 1969)],
)
def test_every_format_has_the_stated_size(width_in, dpi, pixels, per_metre):
    png, svg, pdf = render(draw, FORMATS, width_in=width_in, dpi=dpi)
    size = np.array(struct.unpack(">II", chunks(png)[0][1][:8]))
    assert list(size) == [pixels, round(0.37 * width_in * dpi)]
    assert densities(png) == [(per_metre, per_metre, 1)]
    root = ElementTree.fromstring(svg)
    points = [float(root.get(side).removesuffix("pt")) for side in ("width", "height")]
    assert points == pytest.approx(72 * size / dpi, abs=1e-6)  # an SVG has six decimals
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups()
    assert list(map(float, box)) == pytest.approx(72 * size / dpi, abs=1e-9)


def test_svg_text_stays_text():
    (svg,) = render(draw, ["svg"], width_in=7, dpi=300)
    root = ElementTree.fromstring(svg)
    assert root.get("width") == "504pt"
    assert LABEL in [node.text for node in root.iter("{http://www.w3.org/2000/svg}text")]


def test_bytes_repeat_in_another_process_with_its_own_clock_and_matplotlibrc(tmp_path):
    (tmp_path / "matplotlibrc").write_text("savefig.bbox: tight\nsavefig.transparent: True\nxtick.labelsize: 20\n")
    script = (
        f"import hashlib, runpy, sys; sys.path[:0] = {sys.path!r}; own = runpy.run_path({__file__!r})\n"
        "print(hashlib.sha256(b''.join(own['render'](own['draw'], own['FORMATS'], width_in=5, dpi=72))).hexdigest())"
    )
    environment = ENVIRONMENT | {"SOURCE_DATE_EPOCH": "86400"}
    other = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert other.stdout.strip() == sha256(b"".join(render(draw, FORMATS, width_in=5, dpi=72))).hexdigest()


def test_the_callers_settings_are_restored():
    with mpl.rc_context({"font.size": 33}):
        render(draw, ["png"], width_in=3, dpi=50)
        assert mpl.rcParams["font.size"] == 33


def test_a_resolution_is_stamped_replaced_and_read_back():
    pixels = np.random.default_rng(1).integers(0, 256, (9, 14, 4), dtype=np.uint8)
    bare, notes = io.BytesIO(), PngInfo()
    notes.add_text("Title", "Figure 1")
    Image.fromarray(pixels).save(bare, "png", pnginfo=notes)
    assert png_resolution(bare.getvalue()) is None
    once = with_png_resolution(bare.getvalue(), 300)
    twice = with_png_resolution(once, 600)
    assert (densities(once), densities(twice)) == ([(11811, 11811, 1)], [(23622, 23622, 1)])
    assert png_resolution(twice) == pytest.approx(600, abs=0.0127)  # half a pixel per metre
    kinds = [kind for kind, _ in chunks(twice)]
    assert kinds.index(b"IHDR") < kinds.index(b"pHYs") < kinds.index(b"IDAT")
    with Image.open(io.BytesIO(twice)) as image:
        assert np.array_equal(image, pixels)
        assert image.text == {"Title": "Figure 1"}


def test_a_figure_of_simulated_data_says_so_beside_its_own_title():
    def draw():
        figure = Figure()
        figure.suptitle("Own title")
        return figure

    real, simulated = (render(draw, ["svg"], width_in=7, dpi=50, simulated=flag)[0] for flag in (False, True))
    assert b"Simulated data" not in real
    assert b"Simulated data" in simulated
    assert b"Own title" in simulated
