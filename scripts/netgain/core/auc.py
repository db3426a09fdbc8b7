"""The weighted area under the ROC curve."""

import numpy as np

from netgain.core.arrays import Floats, Ints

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
    pairs = cases.sum(axis=-1) * others.sum(axis=-1)
    if score.size == score.shape[-1]:
        shared = _shared_concordance(cases, others, score.ravel(), order.ravel()) / pairs
        return shared.reshape(np.broadcast_shapes(pairs.shape, score.shape[:-1]))
    score = np.take_along_axis(score, order, axis=-1)
    cases, others, score, order = np.broadcast_arrays(cases, others, score, order)
    cases, others = (np.take_along_axis(v, order, axis=-1) for v in (cases, others))
    return np.vecdot(cases, _mid_cumulative(others, score)) / pairs


def _shared_concordance(cases: Floats, others: Floats, score: Floats, order: Ints) -> Floats:
    """With one score for all, only the cells that hold a case have to be placed among the others."""
    placed = order[np.take(cases.reshape(-1, len(score)).any(axis=0), order)]
    upto = np.zeros((*others.shape[:-1], len(score) + 1))
    np.cumsum(others.take(order, axis=-1), axis=-1, out=upto[..., 1:])
    below, through = np.searchsorted(score[order], [score[placed] - TIE, np.nextafter(score[placed] + TIE, np.inf)])
    return np.vecdot(cases.take(placed, axis=-1), upto.take(below, axis=-1) + upto.take(through, axis=-1)) / 2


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
