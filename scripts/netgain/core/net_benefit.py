"""Net benefit at risk thresholds (Vickers and Elkin 2006).

A *cell* has a weight, a true risk and a predicted risk. It may be one admission, whose true risk is its
0/1 outcome, or a whole profile. Cells lie on the last axis; leading axes (resamples, worlds) broadcast.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.core.threads import cached_property

_FEW_THRESHOLDS = 4
_FEW_CASES = 0.25  # under this share of the cells, it pays to pick the cases out
_WORTH_SLOTS = 2_000  # scores
_MOST_SLOTS = 20_000
_LONG_ROW = 2_000
_LANES = 4
_WORTH_LANES = 50_000  # cells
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
    top = (cuts[-1] - cuts[0]) * scale

    def slots(values: Floats) -> Ints:
        # A missing score goes to the top, as it does in a search.
        place = (values - cuts[0]) * scale
        place[np.isnan(place)] = top
        return place.clip(0, top, out=place).astype(np.int64)

    own = slots(cuts)
    cuts_before = np.searchsorted(own, np.arange(own[-1] + 1))
    next_cut = cuts[cuts_before]
    scores = score.ravel()
    passed = np.empty(score.size, dtype=np.int64)
    for part in batches(score.size, 2):
        slot = slots(scores[part])
        is_past = ~(scores[part] < next_cut.take(slot, mode="clip"))  # clipping is quicker than checking
        np.add(cuts_before.take(slot, mode="clip"), is_past, out=passed[part])
    return passed.reshape(score.shape)


class Flags:
    """Which cells have a `score` at or above each cut, to 12 decimals. Both may be risks or logits.

    One object serves any number of sums, and places the scores among the cuts only once.
    """

    def __init__(self, score: Floats, cuts: ArrayLike) -> None:
        self.score = score
        self.cuts = np.asarray(cuts, dtype=float)
        self._latest: tuple[Floats, Floats, Floats] | None = None

    def sums(self, values: Floats) -> Floats:
        """Of `values` over the flagged cells: (..., cells) to (..., cuts)."""
        score = self.score
        cuts = self.cuts
        shape = np.broadcast_shapes(values.shape, score.shape)
        if not len(cuts):
            return np.empty((*shape[:-1], 0))
        if len(cuts) > _FEW_THRESHOLDS:
            binned = _sums_by_bin(np.broadcast_to(values, shape), self._bins, self._lanes * (len(cuts) + 1))
            if self._lanes > 1:
                binned = binned.reshape(*shape[:-1], self._lanes, len(cuts) + 1).sum(axis=-2)
            above = np.cumsum(binned[..., :0:-1], axis=-1)[..., ::-1]
            return above if np.all(cuts[1:] > cuts[:-1]) else above[..., np.argsort(np.argsort(cuts))]
        if score.ndim > 1:
            return np.stack([np.vecdot(values, (score >= cut - _ROUNDING).astype(float)) for cut in cuts], axis=-1)
        sums = np.zeros((*shape[:-1], len(cuts)))
        for part in batches(len(score), 2):  # a part's flags stay in the processor's cache
            sums += values[..., part] @ flagged(score[part], cuts).astype(float)
        return sums

    def decisions(self, weight: Floats, truth: Floats) -> "Decisions":
        """See `decide`."""
        total, flagged_weight = self._of_weight(weight)
        may_be_case = truth != 0
        is_large = max(weight.size, self.score.size) >= _LONG_ROW
        if is_large and truth.ndim == 1 and np.count_nonzero(may_be_case) < _FEW_CASES * len(truth):
            cases = np.flatnonzero(may_be_case)
            events = weight.take(cases, axis=-1) * truth[cases]
            tp = Flags(self.score.take(cases, axis=-1), self.cuts).sums(events)
        else:
            events = weight * truth
            tp = self.sums(events)
        fp = (flagged_weight - tp) / total
        return Decisions(self.cuts, tp / total, fp.clip(0, np.inf, out=fp), events.sum(axis=-1, keepdims=True) / total)

    def _of_weight(self, weight: Floats) -> tuple[Floats, Floats]:
        """Its total, and its flagged sums. The latest are kept, since one weight often meets several truths in turn."""
        latest = self._latest
        if latest is None or latest[0] is not weight:
            latest = self._latest = (weight, weight.sum(axis=-1, keepdims=True), self.sums(weight))
        return latest[1:]

    @property
    def _lanes(self) -> int:
        """Adding to the same total twice running stalls the processor. So in a long row, cells take turns at four."""
        return _LANES if self.score.shape[-1] >= _WORTH_LANES else 1

    @cached_property
    def _bins(self) -> Ints:
        """How many cuts each score has passed, plus the start of its lane."""
        bins = thresholds_passed(self.score, np.sort(self.cuts))
        for lane in range(1, self._lanes):
            bins[..., lane :: self._lanes] += lane * (len(self.cuts) + 1)
        return bins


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

    def at(self, thresholds: ArrayLike) -> "Decisions":
        """At some of its own thresholds."""
        order = np.argsort(self.thresholds)
        places = order[np.searchsorted(self.thresholds, np.asarray(thresholds, dtype=float), sorter=order)]
        return Decisions(self.thresholds[places], self.tp[..., places], self.fp[..., places], self.prevalence)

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
    return Flags(predicted, thresholds).decisions(weight, truth)
