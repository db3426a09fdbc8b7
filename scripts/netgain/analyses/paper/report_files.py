"""The paper's files that are made from one copy of an analysis's tables."""

from collections.abc import Sequence
from functools import cache, partial

from netgain.analyses.paper import figures
from netgain.analyses.paper.figures_nomogram import nomogram_figure
from netgain.analyses.paper.instruments import TABLES, TEXT, instruments
from netgain.analyses.paper.report_calculator import calculator
from netgain.figures.settings import IntervalFigureSettings
from netgain.labels import labelled
from netgain.pipeline.step import Copy
from netgain.report.page import calculator_html

OWN_INPUTS = ("odds_ratios", *TABLES)


def write_exhibits(
    copy: Copy, settings: IntervalFigureSettings, thresholds: Sequence[float], shift: float = 0.0
) -> None:
    """The outputs `odds_ratios`, `nomogram` (of the last model) and `calculator`. See `instruments` for `shift`."""
    read = cache(partial(copy.result, text=TEXT))
    inputs = read("inputs")
    found = instruments(read, of_hazard=bool(settings.figures.horizon), shift=shift)
    copy.draw("odds_ratios", figures.ratios, read("odds_ratios"), inputs, settings.interval)
    copy.draw("nomogram", nomogram_figure, found, inputs["model"].iloc[-1] if len(inputs) else None)
    with labelled(settings.figures.labels):
        page = calculator_html(calculator(found, thresholds), simulated=settings.simulated)
    copy.write_bytes("calculator", page.encode())
