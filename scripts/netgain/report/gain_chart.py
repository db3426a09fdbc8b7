"""The opening figure: gains with their intervals, against the gain that would matter.

The page draws it as SVG at these places, which are percentages of the width, so that it is legible on a phone.
"""

import math
from dataclasses import dataclass
from typing import TypeGuard

from netgain.report.answers import Answer, Gain
from netgain.report.parts import number

_PER = 1000
_MARGIN = 0.06  # of the values' range, at each end
_MOST_TICKS = 6


@dataclass(frozen=True)
class GainPlaces:
    """The places of one gain. Without a standard of its own, `matters` is the place of zero."""

    label: str
    estimate: float
    lower: float
    upper: float
    matters: float
    has_standard: bool


@dataclass(frozen=True)
class Chart:
    lines: list[GainPlaces]
    zero: float
    ticks: list[tuple[float, str]]
    caption: str
    description: str


def gain_chart(answer: Answer) -> Chart | None:
    """The figure of an answer's gains, or None if it has none that may be shown."""
    gains = [gain for gain in answer.gains if _known(gain.estimate)]
    if not gains:
        return None
    values = [0.0, *(x for gain in gains for x in (gain.estimate, gain.lower, gain.upper, gain.matters) if _known(x))]
    margin = _MARGIN * (max(values) - min(values)) or 1 / _PER
    low = min(values) - margin
    high = max(values) + 2 * margin

    def place(value: float | None, otherwise: float = 0.0) -> float:
        shown = value if _known(value) else otherwise
        return round(100 * (shown - low) / (high - low), 2)

    lines = [
        GainPlaces(
            label=gain.label,
            estimate=place(gain.estimate),
            lower=place(gain.lower, gain.estimate),
            upper=place(gain.upper, gain.estimate),
            matters=place(gain.matters),
            has_standard=_known(gain.matters),
        )
        for gain in gains
    ]
    ticks = [(place(tick / _PER), f"{tick:z,g}".replace("-", "−")) for tick in _ticks(_PER * low, _PER * high)]
    description = " ".join(["Gain per 1,000.", *(_spoken(gain, answer.interval) for gain in gains)])
    return Chart(lines, place(0), ticks, _caption(gains, answer.interval), description)


def _known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers between the two."""
    power = 10 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(size * power for size in (1, 2, 5, 10, 20) if (high - low) / (size * power) <= _MOST_TICKS)
    return [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _caption(gains: list[Gain], interval: str) -> str:
    bar = f", with its {interval}" if any(_known(gain.lower) for gain in gains) else ""
    enough = "Past the dashed line, a gain is large enough to matter."
    if not any(_known(gain.matters) for gain in gains):
        enough = "The shaded side is a gain."
    return f"Gain per 1,000{bar}. {enough}"


def _spoken(gain: Gain, interval: str) -> str:
    text = f"{gain.label}: {number(_PER * gain.estimate)}"
    if _known(gain.lower) and _known(gain.upper):
        text += f", {interval} {number(_PER * gain.lower)} to {number(_PER * gain.upper)}"
    if _known(gain.matters):
        text += f"; {number(_PER * gain.matters)} would matter"
    return f"{text}."
