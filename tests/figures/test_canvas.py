import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from netgain.figures.canvas import Canvas
from netgain.figures.style import house_style


def pixels(canvas_class, text, **style):
    with mpl.rc_context(house_style(7)):
        figure = Figure(figsize=(4, 0.5), dpi=300)
        figure.text(120 / 1200, 60 / 150, text, **style)  # on a whole pixel
        canvas = canvas_class(figure)
        canvas.draw()
    return np.asarray(canvas.buffer_rgba()).astype(int)


@pytest.mark.parametrize("text", ["0.5", "      Ångström jig (95%)", "−1 to $2$   ", "_", "Ǻ’ƒ"])
@pytest.mark.parametrize("style", [{}, {"weight": "bold", "color": "#0072B2", "size": 14}, {"alpha": 0.5}])
def test_remembered_text_has_the_pixels_that_matplotlib_gives_it(text, style):
    expected = pixels(FigureCanvasAgg, text, **style)
    assert expected[..., :3].min() < 200
    for _ in range(2):
        assert np.abs(pixels(Canvas, text, **style) - expected).max() <= 2  # blending twice rounds twice
