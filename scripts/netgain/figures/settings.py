"""The settings that a step of figures is given. A section with more of its own extends them."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Appearance:
    """The config's `figures` and `labels`. With a time-to-event outcome, `horizon` is that of its risks, in words."""

    width_in: float
    dpi: int
    labels: Mapping[str, str]
    horizon: str | None = None


@dataclass(frozen=True)
class FigureSettings:
    """What every figure needs: its appearance, and whether to mark it as simulated."""

    figures: Appearance
    simulated: bool


@dataclass(frozen=True)
class IntervalFigureSettings(FigureSettings):
    """For figures that name the level of their intervals."""

    interval: float
