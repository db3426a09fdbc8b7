"""The weighted area under the ROC curve."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints

TIE = 1e-10
_WORTH_MERGING = 5_000  # cells


def weighted_auc(weight: Floats, truth: Floats, score: Floats) -> Floats:
    """Chance that a case outranks a non-case, ties counting half.

    Cells lie on the last axis and leading axes broadcast. `truth` is a true risk or a 0/1 outcome. Scores
    within 1e-10 are tied, so give logits. A one-dimensional `score` is sorted once for all leading axes.

    >>> float(weighted_auc(np.ones(3), np.array([0.0, 1.0, 0.0]), np.array([1.0, 2.0, 2.0])))
    0.75
    """
    if score.ndim == 1:
        order = np.argsort(score)
        ranks = np.empty(weight.shape)
        ranks[..., order] = mid_cumulative(weight[..., order].astype(float), score[order])
        outranked = np.vecdot(truth, weight * ranks)
    else:
        shape = np.broadcast_shapes(weight.shape, truth.shape, score.shape)
        order = np.argsort(score, axis=-1) + shape[-1] * np.arange(np.prod(shape[:-1])).reshape(*shape[:-1], 1)
        mass, risk, score = (np.broadcast_to(v, shape).ravel().take(order) for v in (weight, truth, score))
        outranked = np.vecdot(risk * mass, mid_cumulative(mass.astype(float, copy=False), score))
    return _share_of_pairs(outranked, weight, truth)


@dataclass(frozen=True)
class Ranking:
    """Cells in ascending order of `score`, ready to give the AUC under any weights.

    In a long row, each stretch of untied non-cases counts as one cell. `starts` then says where the cells begin.
    """

    truth: Floats
    score: Floats
    starts: Ints | None = None

    @classmethod
    def of(cls, truth: Floats | Bools, score: Floats) -> Self:
        if score.size == truth.size == score.shape[-1] >= _WORTH_MERGING:
            tied = np.diff(score.ravel()) <= TIE
            alone = truth.ravel() != 0
            alone[:-1] |= tied
            alone[1:] |= tied
            starts = np.flatnonzero(np.append(True, alone[1:] | alone[:-1]))
            if len(starts) < score.size / 2:
                return cls(truth[..., starts].astype(float), score[..., starts], starts)
        return cls(truth.astype(float, copy=False), score)

    def auc(self, weight: Floats) -> Floats:
        """`weighted_auc`, for a `weight` in the order of the scores."""
        if self.starts is not None:
            weight = np.add.reduceat(weight, self.starts, axis=-1)
        outranked = np.vecdot(self.truth * weight, mid_cumulative(weight, self.score))
        return _share_of_pairs(outranked, weight, self.truth)


def ranked_auc(weight: Floats, truth: Floats | Bools, score: Floats) -> Floats:
    """`weighted_auc` for cells that already stand in ascending order of `score`."""
    return Ranking.of(truth, score).auc(weight)


def _share_of_pairs(outranked: Floats, weight: Floats, truth: Floats) -> Floats:
    # The cases outrank half of themselves, and what is left of their mid-ranks is non-cases.
    cases = np.vecdot(weight, truth, dtype=float)
    return (outranked - cases**2 / 2) / (cases * (weight.sum(axis=-1) - cases))


def mid_cumulative(mass: Floats, score: Floats) -> Floats:
    """Mass below each sorted score, plus half of the mass tied with it.

    `score` has the shape of `mass`, or is one row for all of its rows.
    """
    upto = np.cumsum(mass, axis=-1)
    apart = np.diff(score, axis=-1) > TIE
    if apart.all():
        return upto - mass / 2
    # Only the runs of ties, from `first` to `last`, need mending. Rows of scores are taken end to end.
    is_as_before = np.zeros(score.shape, dtype=bool)
    is_as_before[..., 1:] = ~apart
    ties = np.append(is_as_before, False)
    first = np.flatnonzero(ties[1:] > ties[:-1])
    last = np.flatnonzero(ties[1:] < ties[:-1])
    middle = upto - mass / 2
    own, through, halfway = (values.reshape(-1, score.size) for values in (mass, upto, middle))
    of_runs = (through[:, first] - own[:, first] + through[:, last]) / 2
    halfway[:, np.flatnonzero(ties[1:] | ties[:-1])] = np.repeat(of_runs, last - first + 1, axis=-1)
    return halfway.reshape(middle.shape)
