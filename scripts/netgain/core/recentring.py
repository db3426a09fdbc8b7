"""Intercept shifts that add a marker to a clinical model without changing its mean risk."""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.special import expit

from netgain.core.arrays import Floats, batches
from netgain.errors import InputError

_STEP = 1e-6  # Newton converges quadratically, so the error left after such a step is under its square
_MAX_PASSES = 500
_MAX_SPAN = 600  # of the term; beyond it, odds leave the range of a float
_NODES = chebpts1(16)
_TO_SERIES = np.linalg.inv(chebvander(_NODES, len(_NODES) - 1))
_TOO_LARGE = "Recentring did not converge: the marker's effects are too large. Use smaller ones."


def recentre(logit: Floats, weight: Floats, term: Floats, probability: Floats, *, scheme: str) -> Floats:
    """Shifts a with E expit(logit + a + term) equal to expit(logit).

    Parameters
    ----------
    logit : (profiles,)
        Clinical logits.
    weight : (profiles,) or (..., profiles)
        Their shares, which only `global` uses.
    term, probability : (..., values)
        The law of the marker's term on the logit scale, independent of the profile. Leading axes are
        separate problems, and `probability` broadcasts to `term`.
    scheme : "profile" or "global"
        Hold each profile's risk, or only the weighted mean risk. For strata, call once per stratum.

    Returns
    -------
    (..., profiles) shifts; exactly 0 where the term is all zeros.

    >>> recentre(np.zeros(1), np.ones(1), np.array([0.0, 2.0]), np.array([0.5, 0.5]), scheme="profile").round(9)
    array([-1.])
    """
    if scheme not in ("profile", "global"):
        raise InputError(f"scheme is {scheme!r}; it must be 'profile' or 'global'.")
    shape = (*term.shape[:-1], len(logit))
    terms = term.reshape(-1, term.shape[-1])
    chances = np.broadcast_to(probability, term.shape).reshape(terms.shape)
    shares = None
    if scheme == "global":
        shares = np.broadcast_to(weight / weight.sum(axis=-1, keepdims=True), shape).reshape(len(terms), -1)
    shift = np.zeros((len(terms), len(logit)))
    moved = np.flatnonzero(terms.any(axis=1))
    for part in batches(len(moved), terms.shape[1] + len(logit), 25_000):
        rows = moved[part]
        law = _Law(terms[rows], chances[rows])
        factor = law.hold_each(logit) if shares is None else law.hold_mean(logit, shares[rows])
        shift[rows] = np.log(factor) - law.centre
    return shift.reshape(shape)


def offset_for(mean_risk: float, logit: Floats, weight: Floats) -> float:
    """The constant to add to every `logit` so that the weighted mean risk is `mean_risk`."""
    target = np.log([mean_risk / (1 - mean_risk)])
    return float((target + recentre(target, np.ones(1), logit, weight / weight.sum(), scheme="profile"))[0])


class _Law:
    """Odds ratios of the term in some problems, and the factors on the clinical odds that offset them.

    The odds of the mean risk are concave in the factor, so Newton's method rises to the root unaided.
    """

    def __init__(self, term: Floats, probability: Floats) -> None:
        low, high = term.min(axis=1, keepdims=True), term.max(axis=1, keepdims=True)
        if not (high - low).max() <= _MAX_SPAN:
            raise InputError(_TOO_LARGE)
        self.centre = (low + high) / 2
        ratio = np.exp(term - self.centre)
        self._ratio_and_one = np.stack([ratio, np.ones_like(ratio)], axis=1)
        self._moments = np.stack([probability * ratio, probability], axis=-1)
        self._least = 1 / np.vecdot(probability, ratio)[:, None]
        self._most = np.vecdot(probability, 1 / ratio)[:, None]

    def hold_each(self, logit: Floats) -> Floats:
        start = np.repeat(self._least, len(logit), axis=1)
        middle, half = (logit.max() + logit.min()) / 2, np.ptp(logit) / 2
        if len(logit) > 1.5 * len(_NODES) and half > 0:
            # The shift is smooth in the logit: interpolated from a few, it mostly needs one pass to confirm.
            between = chebvander((logit - middle) / half, len(_NODES) - 1) @ _TO_SERIES
            guess = np.log(self.hold_each(middle + half * _NODES)) @ between.T
            start = np.exp(np.clip(guess, np.log(self._least), np.log(self._most)))
        return self._newton(np.exp(logit), None, np.exp(logit), start, self._least)

    def hold_mean(self, logit: Floats, share: Floats) -> Floats:
        odds, target = np.exp(logit), (share @ expit(logit) / (share @ expit(-logit)))[:, None]
        least = self._least * target / (share @ odds)[:, None]
        return self._newton(odds, share, target, least.copy(), least)

    def _newton(self, odds: Floats, share: Floats | None, target: Floats, factor: Floats, least: Floats) -> Floats:
        rows = np.arange(len(factor))
        for _ in range(_MAX_PASSES):
            risk, rest, slope = self._means(odds * factor[rows], rows)
            if share is not None:
                risk, rest, slope = (np.vecdot(v, share[rows])[:, None] for v in (risk, rest, slope))
            step = ((target if share is None else target[rows]) * rest - risk) * rest / slope
            factor[rows] = np.maximum(factor[rows] * (1 + step), least[rows])
            rows = rows[~(np.abs(step).max(axis=1) < _STEP)]
            if not len(rows):
                return factor
        raise InputError(_TOO_LARGE)

    def _means(self, odds: Floats, rows: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """E r, E (1 - r) and E r (1 - r) over the term, each without subtraction."""
        ratio_and_one, moments = self._ratio_and_one[rows], self._moments[rows]
        odds_and_one, sums, slope = np.ones((*odds.shape, 2)), np.empty((*odds.shape, 2)), np.empty((*odds.shape, 1))
        odds_and_one[..., 0] = odds
        values, tilted = moments.shape[1], moments[..., :1].copy()
        for some in batches(len(odds), odds.shape[1] * values):
            for few in batches(odds.shape[1], values):
                spared = odds_and_one[some, few] @ ratio_and_one[some]
                np.reciprocal(spared, out=spared)
                sums[some, few] = spared @ moments[some]
                spared *= spared
                slope[some, few] = spared @ tilted[some]
        return odds * sums[..., 0], sums[..., 1], odds * slope[..., 0]
