"""Cox's partial likelihood for one cause, with Efron's (1977) treatment of ties.

A count of 2 is the same as a repeated row, in the number of tied failures too.

At a time with d failures, let S sum the rates of the rows at risk and E those of the failures. For k = 0 ... d - 1,
D_k = S - (k/d) E, and m_k is the mean of x under the weights that make up D_k.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import gammaln

from netgain.core.arrays import Bools, Floats, Ints
from netgain.survival.follow_up import FollowUp
from netgain.survival.kernels import sum_efron_terms, sum_risk_sets

_WIDEST = 300.0  # the furthest that a score may lie from the median


@dataclass(frozen=True)
class RiskSets:
    """Who is at risk when. Rows censored at an event time are still at risk at it.

    Attributes
    ----------
    times : (times,)
        The distinct times of failure, ascending. Other arrays number them from 1.
    last : (rows,)
        The last of those at which the row is at risk; 0 for none.
    failed : (rows,)
        Whether the row fails then.
    """

    cause: int
    times: Floats
    last: Ints
    failed: Bools

    @classmethod
    def of(cls, follow_up: FollowUp, cause: int, until: float) -> Self:
        """Every other cause counts as censoring, as does a failure after `until`."""
        failed = (follow_up.status == cause) & (follow_up.time <= until)
        times = np.unique(follow_up.time[failed])
        return cls(cause, times, np.searchsorted(times, follow_up.time, side="right"), failed)

    def null_deviance(self, counts: Floats) -> float:
        """-2 log L with no terms, where D_k is the number at risk less k."""
        leaving = np.bincount(self._exit, counts, minlength=2 * (len(self.times) + 1)).reshape(2, -1)[:, 1:]
        at_risk = np.cumsum(leaving.sum(axis=0)[::-1])[::-1]
        return 2 * float(np.sum(gammaln(at_risk + 1) - gammaln(at_risk - leaving[1] + 1)))

    @cached_property
    def _exit(self) -> Ints:
        """Each row's place in a flattened (2, 1 + times) array: whether it fails, by its last time at risk."""
        return self.last + self.failed * (len(self.times) + 1)

    def exposure(self, steps: Floats) -> Floats:
        """Each row's sum of `steps[0]` over its times at risk, less `steps[1]` at the time of its own failure."""
        running = np.cumsum(steps[0], axis=0)
        return np.concatenate([running, running - steps[1]])[self._exit]


class PartialLikelihood:
    """The likelihood and its derivatives at one set of coefficients.

    Parameters
    ----------
    x : (rows, columns)
        In row order in memory, and centred.
    score : (rows,)
        x times the coefficients.
    counts : (rows,)

    Attributes
    ----------
    value
        log L = sum of the failures' scores - sum of log D_k.
    shift
        Rates are exp(score - shift), so that none overflows. `hazard` is that of a row with this score.
    """

    def __init__(self, sets: RiskSets, x: Floats, score: Floats, counts: Floats) -> None:
        self._sets = sets
        self._x = x
        self._counts = counts
        if np.ptp(score) > _WIDEST:
            # A far outlier that fails first, or was not drawn, says nothing, and must not make other rates underflow.
            middle = np.median(score)
            score = np.clip(score, middle - _WIDEST, middle + _WIDEST)
        self.shift = float(score.max())
        shifted = score - self.shift
        self._rate = np.exp(shifted)
        shape = (len(sets.times) + 1, x.shape[1])
        self._sums = np.zeros((2, shape[0], shape[1] + 2))
        self._steps = np.zeros((2, shape[0]))
        self._means = np.zeros(shape)
        self._leverage = np.zeros((2, *shape))
        sum_risk_sets(x, self._rate, counts, sets.last, sets.failed, self._sums)
        denominators = sum_efron_terms(self._sums, self._steps, self._means, self._leverage)
        self._observed = counts * sets.failed
        self.value = float(self._observed @ shifted - denominators)

    @property
    def hazard(self) -> Floats:
        """(times,) the steps of the cumulative hazard."""
        return self._steps[0, 1:]

    @property
    def at_risk(self) -> Floats:
        return self._sums[0, 1:, -1]

    @property
    def failures(self) -> Floats:
        return self._sums[1, 1:, -1]

    def derivatives(self, by_time: Floats | None = None) -> tuple[Floats, Floats]:
        """The gradient and the information; with `by_time` (times,), each time's part is multiplied by it.

        gradient    = x'(observed - expected)
        information = x' diag(expected) x - sum of m_k m_k'
        """
        steps = self._steps
        leverage = self._leverage
        observed = self._observed
        if by_time is not None:
            factor = np.r_[0, by_time]
            steps = steps * factor
            leverage = leverage * factor[:, None]
            observed = observed * factor[self._sets.last]
        expected = self._counts * self._rate * self._sets.exposure(steps)
        products = self._sums[..., :-2].mT @ leverage
        information = (self._x.T * expected) @ self._x - products[0] + products[1]
        return (observed - expected) @ self._x, information

    def row_scores(self) -> Floats:
        """(rows, columns): what one copy of each row adds to the gradient (Lin and Wei 1989).

        score_i = failed_i (x_i - mean of m_k at its time) - rate_i * sum over its times and k of f (x_i - m_k) / D_k,
        where f is 1 - k/d at the row's own failure, and otherwise 1.
        """
        sets = self._sets
        rates_at_risk = self._sums[0, :, -2, None]
        failures = self._sums[1, :, -1, None]
        occupied = failures > 0
        mean = np.divide(self._means, failures, out=np.zeros_like(self._means), where=occupied)
        pull = np.divide(self._leverage, rates_at_risk, out=np.zeros_like(self._leverage), where=occupied)
        expected = sets.exposure(self._steps)[:, None] * self._x - sets.exposure(pull)
        return sets.failed[:, None] * (self._x - mean[sets.last]) - self._rate[:, None] * expected
