"""Intercept shifts that add a marker to a clinical model without changing its mean risk. Importing it loads numba.

The work is done in odds, which saves an exponential per cell. With o a profile's clinical odds, e the odds ratio of
a value of the marker and f the factor that is sought, a cell's risk is r = o f e / (1 + o f e).
"""

import math

import numpy as np
from scipy.special import expit

from netgain.core.arrays import Floats
from netgain.core.compiled import inner, kernel
from netgain.errors import InputError

_STEP = 5e-5  # Halley's method converges cubically, so the error left after such a step is under its cube
_NEAR = 0.5  # the largest relative step for which that method is safe
_ROUNDING = 2e-15  # where every risk is nearly 0 or 1, a miss this small would ask for a large step
_MAX_PASSES = 500
_MAX_SPAN = 600  # of the term; beyond it, odds leave the range of a float
_LANES = 8  # loops over profiles run fastest in multiples of this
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
    terms = term.reshape(-1, term.shape[-1])
    low = terms.min(axis=1, keepdims=True)
    high = terms.max(axis=1, keepdims=True)
    if not (high - low <= _MAX_SPAN).all():
        raise InputError(_TOO_LARGE)
    centre = (low + high) / 2
    ratio = np.exp(terms - centre, order="C")
    chance = np.array(probability, dtype=float, order="C", ndmin=2)
    if chance.size > chance.shape[-1]:
        chance = np.broadcast_to(chance, term.shape).copy()
    chance = chance.reshape(-1, terms.shape[1])

    profiles = len(logit)
    odds = np.full(_LANES * math.ceil(profiles / _LANES), math.exp(logit[0]))
    odds[:profiles] = np.exp(logit)
    shape = (*term.shape[:-1], profiles)
    if scheme == "profile":
        shares = np.empty((len(terms), 0))
        target = np.tile(odds, (len(terms), 1))
    else:
        shares = np.broadcast_to(weight / weight.sum(axis=-1, keepdims=True), shape).reshape(-1, profiles).copy()
        target = (shares @ expit(logit) / (shares @ expit(-logit)))[:, None]
    factor = np.empty_like(target)
    if not _solve(odds, shares, target, ratio, chance, np.empty((5, len(odds))), factor):
        raise InputError(_TOO_LARGE)
    shift = np.empty((len(terms), profiles))
    np.subtract(np.log(factor[:, :profiles]), centre, out=shift)
    return shift.reshape(shape)


def offset_for(mean_risk: float, logit: Floats, weight: Floats) -> float:
    """The constant to add to every `logit` so that the weighted mean risk is `mean_risk`."""
    target = np.log([mean_risk / (1 - mean_risk)])
    return float((target + recentre(target, np.ones(1), logit, weight / weight.sum(), scheme="profile"))[0])


@kernel
def _solve(
    odds: Floats, shares: Floats, target: Floats, ratio: Floats, chance: Floats, work: Floats, factor: Floats
) -> bool:
    """Fill `factor` so that the odds of the mean risk are `target`; False if that fails.

    Both are (problems, profiles), or (problems, 1) for the mean over `shares` (problems, profiles), which otherwise
    has no columns. `ratio` is (problems, values), and `chance` is that too or has one row for all.
    """
    pooled = shares.shape[1] > 0
    for problem in range(len(ratio)):
        law = min(problem, len(chance) - 1)
        mean_ratio = 0.0
        mean_inverse = 0.0
        varies = False
        for value in range(ratio.shape[1]):
            mean_ratio += chance[law, value] * ratio[problem, value]
            mean_inverse += chance[law, value] / ratio[problem, value]
            varies |= ratio[problem, value] != 1
        # The factor rises from 1 / E e for a rare outcome to E (1 / e) for a nearly certain one.
        spread = math.sqrt(mean_ratio) * math.sqrt(mean_inverse)
        for i in range(target.shape[1]):
            rise = (1 + target[problem, i] * spread) / (1 + target[problem, i] / spread)
            factor[problem, i] = rise / mean_ratio if varies else 1.0

        passes = 0
        unsettled = varies
        while unsettled:
            passes += 1
            if passes > _MAX_PASSES:
                return False
            for i in range(len(odds)):
                work[4, i] = odds[i] * factor[problem, 0 if pooled else i]
            _moments(work[4], ratio[problem], chance[law], work)
            if pooled:
                for row in range(4):
                    total = 0.0
                    for i in range(shares.shape[1]):
                        total += shares[problem, i] * work[row, i]
                    work[row, 0] = total
            unsettled = _improve(work, target[problem], factor[problem])
    return True


@inner
def _moments(odds: Floats, ratio: Floats, chance: Floats, sums: Floats) -> None:
    """Fill the first rows of `sums` with E r, E (1 - r), E r (1 - r) and E r² (1 - r), none by subtraction."""
    for row in range(4):
        for i in range(len(odds)):
            sums[row, i] = 0.0
    for value in range(len(ratio)):
        e = ratio[value]
        p = chance[value]
        for i in range(len(odds)):
            rest = 1 / (1 + odds[i] * e)
            risk = odds[i] * e * rest
            sums[0, i] += p * risk
            sums[1, i] += p * rest
            sums[2, i] += p * rest * risk
            sums[3, i] += p * rest * risk * risk


@inner
def _improve(sums: Floats, target: Floats, factor: Floats) -> bool:
    """Take one step from the `_moments`, and say whether another is needed.

    The odds of the mean risk are concave in the factor, and so is their inverse in its inverse. So from either side
    Newton's method, on the one or the other, nears the root without passing it. Halley's takes over near the root.
    """
    unsettled = False
    for i in range(len(factor)):
        risk = sums[0, i]
        rest = sums[1, i]
        slope = sums[2, i]
        miss = target[i] * rest - risk
        step = 0.0 if abs(miss) < _ROUNDING * risk else miss * (rest / slope)
        bend = slope / rest - sums[3, i] / slope
        if abs(step) < _NEAR:
            factor[i] *= 1 + step / (1 + step * bend)
        elif step > 0:
            factor[i] *= 1 + step
        else:
            factor[i] /= 1 + (risk / target[i] - rest) * (risk / slope)
        unsettled |= not abs(step) < _STEP
    return unsettled
