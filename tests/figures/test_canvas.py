import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from netgain.figures.canvas import Canvas, text_width
from netgain.figures.style import house_style

PLAIN = ["0.5", "  Ångström jig (95%)", "−1 to $2$ ", "AVATAR, To Wait…", "≥ 5"]
STYLES = [{}, {"weight": "bold", "color": "#0072B2", "size": 14}, {"style": "italic"}]


def drawn(canvas_class, text, dpi=300, **style):
    """The ink of each pixel, and the text's box."""
    with mpl.rc_context(house_style(7) | {"figure.facecolor": "white"}):
        figure = Figure(figsize=(2.5, 2), dpi=dpi)
        artist = figure.text(0.2, 0.2, text, rotation_mode="anchor", **style)  # on a whole pixel
        canvas = canvas_class(figure)
        canvas.draw()
        return 255 - np.asarray(canvas.buffer_rgba())[..., :3].astype(int), artist.get_window_extent().extents


@pytest.mark.parametrize("letter", "g_Å%")
@pytest.mark.parametrize("style", STYLES)
def test_an_upright_letter_has_the_pixels_that_matplotlib_gives_it(letter, style):
    expected, _ = drawn(FigureCanvasAgg, letter, **style)
    assert expected.max() > 200
    assert np.abs(drawn(Canvas, letter, **style)[0] - expected).max() <= 2  # blending twice rounds twice


@pytest.mark.parametrize("text", PLAIN)
@pytest.mark.parametrize("style", [*STYLES, {"rotation": 90}])
def test_plain_text_has_matplotlibs_size_and_each_letter_is_within_half_a_pixel(text, style):
    expected, expected_box = drawn(FigureCanvasAgg, text, **style)
    ink, box = drawn(Canvas, text, **style)
    assert box == pytest.approx(expected_box, abs=0.5)
    assert ink.sum() == pytest.approx(expected.sum(), rel=0.01)
    assert np.abs(ink - expected).max() < 0.6 * 255  # half a pixel moves half its ink, and a slanted edge a little more


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("مرحبا", {}),
        ("e\u0301", {}),
        ("Ǻ’ƒ", {}),
        ("Faint", {"alpha": 0.5}),
        ("Slanted", {"rotation": 30}),
        ("Coarse", {"dpi": 100}),
    ],
)
def test_other_text_is_left_to_matplotlib(text, style):
    expected, _ = drawn(FigureCanvasAgg, text, **style)
    assert expected.max() > 55
    assert np.array_equal(drawn(Canvas, text, **style)[0], expected)


def test_a_width_is_that_of_the_longest_line_in_units_of_the_type_size():
    digit = 1303 / 2048  # DejaVu Sans gives every digit this advance
    with mpl.rc_context(house_style(7)):
        assert text_width("12\n1234") == pytest.approx(4 * digit, rel=0.002)  # FreeType rounds the size to 1/64
