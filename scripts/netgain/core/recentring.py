"""Intercept shifts that add a marker to a clinical model without changing its mean risk."""

import numpy as np
from scipy.special import expit

from netgain.core.arrays import Floats, batches
from netgain.errors import InputError

_STEP = 1e-7  # Newton converges quadratically, so the error left after such a step is about its square
_MAX_PASSES = 500


def recentre(logit: Floats, weight: Floats, term: Floats, probability: Floats, *, scheme: str) -> Floats:
    """Shifts a with E expit(logit + a + term) equal to expit(logit).

    Parameters
    ----------
    logit, weight : (profiles,)
        Clinical logits and shares. Only `global` uses the shares.
    term, probability : (..., values)
        The law of the marker's term on the logit scale, independent of the profile. Leading axes are
        separate problems, and `probability` broadcasts to `term`.
    scheme : "profile" or "global"
        Hold each profile's risk, or only the weighted mean risk. For strata, call once per stratum.

    Returns
    -------
    (..., profiles) shifts; exactly 0 where the term is all zeros.
    """
    if scheme not in ("profile", "global"):
        raise InputError(f"scheme is {scheme!r}; it must be 'profile' or 'global'.")
    terms = term.reshape(-1, term.shape[-1])
    chances = np.broadcast_to(probability, term.shape).reshape(terms.shape)
    shift = np.empty((len(terms), len(logit)))
    share = weight / weight.sum() if scheme == "global" else None
    for part in batches(len(terms), terms.shape[1] * len(logit)):
        shift[part] = _solve(logit, share, terms[part], chances[part])
    shift[~terms.any(axis=1)] = 0
    return shift.reshape(*term.shape[:-1], len(logit))


def _solve(logit: Floats, share: Floats | None, term: Floats, probability: Floats) -> Floats:
    """Newton on the odds of the mean risk, which is concave in exp(shift): it rises to the root unaided."""
    odds = np.exp(logit)
    centre = (term.max(axis=1, keepdims=True) + term.min(axis=1, keepdims=True)) / 2
    ratio = np.exp(term - centre)
    moments = np.stack([probability * ratio, probability], axis=-1)
    factor = 1 / moments[..., 0].sum(axis=1, keepdims=True)
    target = odds
    if share is not None:
        target = share @ expit(logit) / (share @ expit(-logit))
        factor = factor * target / (share @ odds)
    for _ in range(_MAX_PASSES):
        scaled = odds * factor
        spared = scaled[:, :, None] * ratio[:, None, :]
        spared += 1
        np.reciprocal(spared, out=spared)
        sums = spared @ moments
        spared *= spared
        risk, rest, slope = scaled * sums[..., 0], sums[..., 1], scaled * (spared @ moments[..., :1])[..., 0]
        if share is not None:
            risk, rest, slope = ((v @ share)[:, None] for v in (risk, rest, slope))
        step = (target * rest - risk) * rest / slope
        factor = factor * (1 + step)
        if np.abs(step).max() < _STEP:
            return np.log(factor) - centre
    raise InputError("Recentring did not converge: the marker's effects are too large. Use smaller ones.")
