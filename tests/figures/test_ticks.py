from contextlib import nullcontext

from netgain.figures import export
from netgain.figures.style import log_axis, panels


def crowded():
    """The layout squeezes these panels, so their ticks are chosen anew."""
    figure, (plain, logarithmic, image) = panels(1, 3, height=0.25)
    plain.plot([0, 90], [-3000, 17])
    plain.set_ylabel("A label\n" * 6)
    logarithmic.plot([0.02, 30], [0, 1])
    log_axis(logarithmic, "x")
    figure.colorbar(image.imshow([[0, 1], [2, 7]]))
    for style in (
        {},
        {"ha": "right"},
        {"va": "top"},
        {"rotation": 40},
        {"ma": "right"},
        {"linespacing": 2},
        {"size": 5},
    ):
        plain.text(50, -1500, "The same\nwords", **style)
    return figure


def test_sparing_ticks_and_remembering_layouts_change_no_byte_in_any_format(monkeypatch):
    def files():
        return export.render(crowded, ["png", "svg", "pdf"], width_in=5, dpi=100)

    spared = files()
    monkeypatch.setattr(export, "spare_ticks", lambda _: None)
    monkeypatch.setattr(export, "remembered_layouts", nullcontext)
    assert files() == spared
