"""Thousands of distinct clinical risks as a few hundred, for sums whose cost is linear in them."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from netgain.core.arrays import Floats, Ints

EXACT_UP_TO = 512
_WIDTH = 0.04
_WIDTH_TIMES_SHARE = 3e-5


@dataclass(frozen=True)
class Bins:
    """Runs of neighbouring risks, ascending.

    Attributes
    ----------
    logit, share : (bins,)
        The logit of each bin's mean risk, and its share of the weight.
    distinct : (risks,)
        The distinct logits that have weight, ascending.
    places : (risks + 1,)
        Where each of those starts, counted in bins: 2.25 has two bins and a quarter of the third below it.
    """

    logit: Floats
    share: Floats
    distinct: Floats
    places: Floats

    def share_at_or_above(self, cut: Floats) -> Floats:
        """How much of each bin has a logit of at least `cut`: (...) to (..., bins).

        A rule that flags part of a bin should count that part. Flagging bins whole is as good only where the true
        risk at the cut is near the threshold.
        """
        above = np.arange(1, len(self.logit) + 1) - self.places[np.searchsorted(self.distinct, cut)][..., None]
        return np.clip(above, 0, 1, out=above)


def bin_risks(logit: Floats, weight: Floats, thresholds: ArrayLike, *, part: float = 1.0) -> Bins:
    """Drop what has no weight, merge equal logits and, past `EXACT_UP_TO` of them, merge neighbours.

    No bin crosses a threshold and each keeps its mean risk, so the clinical rule's true positives, false positives
    and MCID stay exact. A bin is at most 0.04 logits wide, and its width times its share is at most 3e-5. The error
    that a cut inside a bin leaves in a net benefit at threshold t is at most t / 4 times that product.
    If the risks are only a `part` of a population, shares count as shares of the whole.

    >>> bin_risks(np.array([0.0, -1.0, 0.0]), np.array([1.0, 2.0, 1.0]), [0.2]).share
    array([0.5, 0.5])
    """
    distinct, index = np.unique(logit[weight > 0], return_inverse=True)
    share = np.bincount(index, weight[weight > 0]) / weight.sum()
    if len(distinct) <= EXACT_UP_TO * part:
        return Bins(distinct, share, distinct, np.arange(len(distinct) + 1.0))
    risk = expit(distinct)
    below = np.append(0, np.cumsum(share))
    edges = _edges(distinct, part * below, np.searchsorted(risk, np.asarray(thresholds, dtype=float)))
    total, cases, others = (np.add.reduceat(share * part, edges[:-1]) for part in (1, risk, expit(-distinct)))
    with np.errstate(divide="ignore"):
        mean = np.clip(np.log(cases) - np.log(others), distinct[edges[:-1]], distinct[edges[1:] - 1])
    return Bins(mean, total, distinct, np.interp(below, below[edges], np.arange(len(edges))))


def _edges(logit: Floats, below: Floats, barriers: Ints) -> Ints:
    """Each bin's first index, and the end. A bin grows until it is too large or meets a barrier."""

    def size(last: int) -> float:
        width = logit[last] - logit[edges[-1]]
        return max(width / _WIDTH, width * (below[last + 1] - below[edges[-1]]) / _WIDTH_TIMES_SHARE)

    edges = [0]
    for barrier in [*np.sort(barriers), len(logit)]:
        while edges[-1] < barrier:
            edges.append(bisect_right(range(barrier), 1.0, lo=edges[-1] + 1, key=size))
    return np.array(edges)
