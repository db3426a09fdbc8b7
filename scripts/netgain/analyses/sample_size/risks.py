"""The risks that a planned study will meet, as a density of their log odds L on an even grid.

A sum over the grid is the trapezoid rule, which is exact to rounding for integrands as smooth as these.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

_NORMAL_STEP = 0.05  # standard deviations
_NORMAL_POINTS = 240  # on each side of the mean
_BETA_STEP = 0.02  # log odds
_BETA_POINTS = 2000


def _log_risk(logit: float) -> float:
    """log F(L), without overflow."""
    return min(logit, 0) - math.log1p(math.exp(-abs(logit)))


def entropy(logit: float) -> float:
    """H = −p ln p − (1 − p) ln(1 − p), for the risk with these log odds."""
    return -sum(math.exp(log) * log for log in (_log_risk(logit), _log_risk(-logit)))


def log_odds(risk: float) -> float:
    return math.log(risk / (1 - risk))


@dataclass(frozen=True)
class RiskDensity:
    """`points` are pairs of log odds and their probability; `mean` is the mean risk."""

    points: list[tuple[float, float]]
    mean: float

    @classmethod
    def logit_normal(cls, mean: float, sd: float) -> Self:
        """Log odds that are normal."""
        grid = [_NORMAL_STEP * i for i in range(-_NORMAL_POINTS, _NORMAL_POINTS + 1)]
        points = [(mean + sd * z, _NORMAL_STEP * math.exp(-z * z / 2) / math.sqrt(math.tau)) for z in grid]
        return cls(points, sum(mass * math.exp(_log_risk(logit)) for logit, mass in points))

    @classmethod
    def from_auc(cls, prevalence: float, auc: float) -> Self:
        """Calibrated log odds with SD σ = √2·Φ⁻¹(auc), about logit φ + σ²/2 in events and logit φ − σ²/2 in others."""
        sd = math.sqrt(2) * NormalDist().inv_cdf(auc)
        points = []
        for share, shift in ((prevalence, sd**2 / 2), (1 - prevalence, -(sd**2) / 2)):
            group = cls.logit_normal(log_odds(prevalence) + shift, sd)
            points += [(logit, share * mass) for logit, mass in group.points]
        return cls(points, prevalence)

    @classmethod
    def beta(cls, a: float, b: float) -> Self:
        """Risks from a beta distribution, whose log odds have the density pᵃ(1 − p)ᵇ/B(a, b).

        With a small a or b, some of the mass lies beyond the grid, where p(1 − p) is nil and adds no information.
        """
        log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
        grid = [_BETA_STEP * i for i in range(-_BETA_POINTS, _BETA_POINTS + 1)]
        points = [(x, _BETA_STEP * math.exp(a * _log_risk(x) + b * _log_risk(-x) - log_beta)) for x in grid]
        return cls(points, a / (a + b))

    def expected(self, function: Callable[[float], float]) -> float:
        """The mean of a function of the log odds."""
        return sum(mass * function(logit) for logit, mass in self.points)

    def slope_information(self) -> float:
        """One patient's Fisher information on the calibration slope: I₂ − I₁²/I₀, with I_j = E p(1 − p)Lʲ."""
        weighted = [(x, mass * math.exp(_log_risk(x) + _log_risk(-x))) for x, mass in self.points]
        centre = sum(weight * x for x, weight in weighted) / sum(weight for _, weight in weighted)
        return sum(weight * (x - centre) ** 2 for x, weight in weighted)
