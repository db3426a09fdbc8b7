"""Importing this draws one tiny figure, so that the worker's forks find Matplotlib's fonts and styles looked up."""

from netgain.figures.export import render
from netgain.figures.style import nothing_to_show

render(lambda: nothing_to_show("0"), ["png"], width_in=7, dpi=30)
