"""Net benefit at risk thresholds (Vickers and Elkin 2006).

A *cell* has a weight, a true risk and a predicted risk. It may be one admission, whose true risk is its
0/1 outcome, or a whole profile. Cells lie on the last axis; leading axes (resamples, worlds) broadcast.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from netgain.core.arrays import Bools, Floats, Ints, batches

_FEW_THRESHOLDS = 4
_WORTH_SLOTS = 2_000  # scores
_MOST_SLOTS = 20_000
_LONG_ROW = 2_000
# A fit gives a group with 20 events in 400 a risk of 0.05 only to rounding, which must not decide who is flagged.
_ROUNDING = 5e-13


def rounded_risks(risks: ArrayLike) -> Floats:
    """Risks or thresholds to 12 decimals, so that those which differ only by rounding error count as one.

    >>> rounded_risks([0.1 + 0.2, 0.3]).tolist()
    [0.3, 0.3]
    """
    return np.round(np.asarray(risks, dtype=float), 12)


def cuts_at(thresholds: ArrayLike) -> Floats:
    """The lowest logit that each threshold flags: that of a risk which equals it to 12 decimals."""
    risks = np.asarray(thresholds, dtype=float)
    return logit(np.maximum(risks - _ROUNDING, risks / 2))


def meets(gain: Floats, mcid: Floats) -> Floats:
    """1 where a gain reaches the MCID, else 0; blank where no one is flagged, so that there is nothing to meet."""
    return np.where(mcid > 0, gain >= mcid - 1e-12, np.nan)


def net_benefit(tp: ArrayLike, fp: ArrayLike, threshold: ArrayLike) -> Floats:
    """True positives less false positives at the threshold's odds, both as shares of the population."""
    t = np.asarray(threshold, dtype=float)
    return np.asarray(tp) - np.asarray(fp) * (t / (1 - t))


def flagged(risk: Floats, thresholds: ArrayLike) -> Bools:
    """(..., thresholds): whether each risk is at or above each threshold, to 12 decimals."""
    cuts = np.atleast_1d(np.asarray(thresholds, dtype=float)) - _ROUNDING
    if cuts.ndim == 1 and len(cuts) <= _FEW_THRESHOLDS:  # NumPy is slow along a short last axis
        return np.moveaxis(np.less_equal.outer(cuts, risk), 0, -1)
    return risk[..., None] >= cuts


def thresholds_passed(score: Floats, ascending: Floats) -> Ints:
    """How many of the cuts each score is at or above, to 12 decimals.

    A search for each score is slow, since the processor cannot guess its turns. So the cuts' range is divided into
    even slots that hold one cut at most: a score's slot settles every cut but that one.
    """
    cuts = ascending - _ROUNDING
    gap = np.diff(cuts).min(initial=np.inf)
    if score.size < _WORTH_SLOTS or not 0 < cuts[-1] - cuts[0] < _MOST_SLOTS * gap < np.inf:
        return np.searchsorted(cuts, score, side="right")
    scale = 2 / gap

    def slots(values: Floats) -> Ints:
        # A missing score goes to the top, as it does in a search.
        return ((np.fmax(np.fmin(values, cuts[-1]), cuts[0]) - cuts[0]) * scale).astype(np.int64)

    own = slots(cuts)
    cuts_before = np.searchsorted(own, np.arange(own[-1] + 1))
    scores = score.ravel()
    passed = np.empty(score.size, dtype=np.int64)
    for part in batches(score.size, 2):
        before = cuts_before.take(slots(scores[part]))
        passed[part] = before + ~(scores[part] < cuts.take(before))
    return passed.reshape(score.shape)


def flagged_sums(values: Floats, score: Floats, cuts: ArrayLike) -> Floats:
    """Sum `values` over the cells with `score` at or above each cut, to 12 decimals: (..., cells) to (..., cuts).

    `score` and `cuts` may be risks or logits. Stack several kinds of value on a new first axis to rank the
    scores only once.
    """
    cuts = np.asarray(cuts, dtype=float)
    shape = np.broadcast_shapes(values.shape, score.shape)
    if score.ndim == 1 and len(cuts) <= _FEW_THRESHOLDS:
        sums = np.zeros((*shape[:-1], len(cuts)))
        for part in batches(len(score), 2):  # a part's flags stay in the processor's cache
            sums += values[..., part] @ flagged(score[part], cuts).astype(float)
        return sums
    if 0 < len(cuts) <= _FEW_THRESHOLDS:
        return np.stack([np.vecdot(values, (score >= cut - _ROUNDING).astype(float)) for cut in cuts], axis=-1)
    if not len(cuts):
        return np.empty((*shape[:-1], 0))
    order = np.argsort(cuts)
    binned = _sums_by_bin(np.broadcast_to(values, shape), thresholds_passed(score, cuts[order]), len(cuts) + 1)
    above = np.cumsum(binned[..., :0:-1], axis=-1)[..., ::-1]
    return above if np.all(order[1:] > order[:-1]) else above[..., np.argsort(order)]


def _sums_by_bin(values: Floats, bins: Ints, width: int) -> Floats:
    """From (..., cells) to (..., width). Long rows are summed one by one, and short ones all in one call."""
    leading = values.shape[:-1]
    if values.shape[-1] >= _LONG_ROW:
        bins = np.broadcast_to(bins, values.shape)
        sums = np.array([np.bincount(bins[row], values[row], width) for row in np.ndindex(leading)])
    else:
        rows = int(np.prod(leading))
        index = bins + width * np.arange(rows).reshape(*leading, 1)
        sums = np.bincount(index.ravel(), values.ravel(), minlength=rows * width)
    return sums.reshape(*leading, width).astype(float, copy=False)


@dataclass(frozen=True)
class Decisions:
    """What a rule does at each threshold, as shares of the population.

    `tp` and `fp` have shape (..., thresholds), and `prevalence` (..., 1).
    """

    thresholds: Floats
    tp: Floats
    fp: Floats
    prevalence: Floats

    @property
    def flagged(self) -> Floats:
        return self.tp + self.fp

    @property
    def net_benefit(self) -> Floats:
        return net_benefit(self.tp, self.fp, self.thresholds)

    @property
    def treat_all(self) -> Floats:
        return net_benefit(self.prevalence, 1 - self.prevalence, self.thresholds)

    @property
    def perfect_gain(self) -> Floats:
        """What a perfect test would add: it finds every case and flags no one else."""
        return np.maximum(self.prevalence - self.net_benefit, 0)


def decide(weight: Floats, truth: Floats, predicted: Floats, thresholds: ArrayLike) -> Decisions:
    """Flag the cells with `predicted` >= threshold, and count true and false positives under `truth`.

    Weights need not sum to 1.

    >>> risk = np.array([0.02, 0.5])
    >>> decide(np.array([3.0, 1.0]), risk, risk, [0.2]).net_benefit
    array([0.09375])
    """
    total = weight.sum(axis=-1, keepdims=True)
    masses = np.empty((2, *np.broadcast_shapes(weight.shape, truth.shape, (1,) * predicted.ndim)))
    events = np.multiply(weight, truth, out=masses[0])
    np.subtract(weight, events, out=masses[1])
    tp, fp = flagged_sums(masses, predicted, thresholds) / total
    return Decisions(np.asarray(thresholds, dtype=float), tp, fp, events.sum(axis=-1, keepdims=True) / total)
