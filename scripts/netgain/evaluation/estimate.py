"""An estimate with its optimism and its error, which can be subtracted from another one on the same patients."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtri

from netgain.core.arrays import Floats, Ints, ratio


@dataclass(frozen=True)
class Estimate:
    """k values, such as one for each threshold.

    Attributes
    ----------
    value : (k,)
        The apparent estimate.
    optimism : (k,)
        How much too good it is, because the model was fitted to these rows. None for fixed risks.
    errors : (draws, k)
        If `resampled`, each refit's score on its resample less its score on the sample, which imitates the error of
        the apparent value and so includes the fit's uncertainty. Otherwise the influence of each kind of patient,
        scaled so that the squares sum to the variance.
    """

    value: Floats
    optimism: Floats | None
    errors: Floats
    resampled: bool

    @classmethod
    def alone(cls, value: Floats) -> Self:
        """A value of fixed risks whose error is not wanted."""
        return cls(value, None, np.empty((0, len(value))), resampled=True)

    def __sub__(self, other: Self) -> Self:
        """Errors are subtracted draw by draw, so the difference is paired."""
        assert self.resampled == other.resampled
        fixed = self.optimism is None and other.optimism is None
        optimism = None if fixed else self._correction - other._correction
        return replace(self, value=self.value - other.value, optimism=optimism, errors=self.errors - other.errors)

    @property
    def _correction(self) -> Floats:
        return np.zeros_like(self.value) if self.optimism is None else self.optimism

    @property
    def corrected(self) -> Floats:
        return self.value - self._correction

    @property
    def draws(self) -> Ints:
        """How many resamples gave each value."""
        return np.isfinite(self.errors).sum(axis=0) * self.resampled

    @property
    def deviations(self) -> Floats:
        """D (draws, k) for which D'D is the covariance."""
        if not self.resampled:
            return self.errors
        centred = np.where(np.isfinite(self.errors), self.errors - known_mean(self.errors), 0)
        return centred / np.sqrt(np.where(self.draws > 1, self.draws - 1, np.nan))

    @property
    def se(self) -> Floats:
        if not len(self.errors):
            return np.full(len(self.value), np.nan)
        return np.linalg.norm(self.deviations, axis=0)

    def limits(self, interval: float, scale: str = "plain") -> tuple[Floats, Floats]:
        """corrected -/+ z se. Errors from a formula may be taken on the `log` or `logit` scale instead."""
        centre = self.corrected
        margin = ndtri((1 + interval) / 2) * self.se
        if self.resampled or scale == "plain":
            return centre - margin, centre + margin
        if scale == "log":
            factor = np.exp(ratio(margin, centre))
            return centre / factor, centre * factor
        in_logits = ratio(margin, centre * (1 - centre))
        return expit(logit(centre) - in_logits), expit(logit(centre) + in_logits)

    def columns(self, interval: float, scale: str = "plain") -> dict[str, Floats]:
        """`estimate`, `optimism`, `corrected`, `lower` and `upper`."""
        lower, upper = self.limits(interval, scale)
        optimism = np.full(len(self.value), np.nan) if self.optimism is None else self.optimism
        found = {"estimate": self.value, "optimism": optimism, "corrected": self.corrected}
        return {name: tidy(values) for name, values in {**found, "lower": lower, "upper": upper}.items()}


def known_mean(draws: Floats) -> Floats:
    """The mean of each column's finite values; NaN where there are none."""
    is_known = np.isfinite(draws)
    if len(draws) and is_known.all():
        return draws.mean(axis=0)
    return ratio(np.where(is_known, draws, 0).sum(axis=0), is_known.sum(axis=0))


def tidy(values: Floats) -> Floats:
    """Without the rounding residue of sums that should be 0, which must not decide a verdict."""
    return np.where(np.abs(values) < 1e-11, 0.0, values)
