"""The weighted area under the ROC curve."""

import numpy as np

from netgain.core.arrays import Floats

TIE = 1e-10


def weighted_auc(weight: Floats, truth: Floats, score: Floats) -> Floats:
    """Chance that a case outranks a non-case, ties counting half.

    Cells lie on the last axis and leading axes broadcast. `truth` is a true risk or a 0/1 outcome. Scores
    within 1e-10 are tied, so give logits. A one-dimensional `score` is sorted once for all leading axes.

    >>> float(weighted_auc(np.ones(3), np.array([0.0, 1.0, 0.0]), np.array([1.0, 2.0, 2.0])))
    0.75
    """
    cases: Floats = weight * truth
    others: Floats = weight - cases
    order = np.argsort(score, axis=-1)
    if score.ndim == 1:
        starts = np.flatnonzero(np.diff(score[order], prepend=-np.inf) > TIE)
        cases, others = (np.add.reduceat(v[..., order], starts, axis=-1) for v in (cases, others))
        outranked: Floats = np.cumsum(others, axis=-1) - others / 2
    else:
        cases, others, score, order = np.broadcast_arrays(cases, others, score, order)
        cases, others, score = (np.take_along_axis(v, order, axis=-1) for v in (cases, others, score))
        outranked = _mid_cumulative(others, score)
    return np.vecdot(cases, outranked) / (cases.sum(axis=-1) * others.sum(axis=-1))


def _mid_cumulative(mass: Floats, score: Floats) -> Floats:
    """Mass below each sorted score, plus half of the mass tied with it."""
    upto = np.cumsum(mass, axis=-1)
    apart = np.diff(score, axis=-1) > TIE
    if apart.all():
        return upto - mass / 2
    below, through = upto - mass, upto
    below[..., 1:] *= apart
    through[..., :-1][~apart] = np.inf
    below = np.maximum.accumulate(below, axis=-1)
    through = np.minimum.accumulate(through[..., ::-1], axis=-1)[..., ::-1]
    return (below + through) / 2
