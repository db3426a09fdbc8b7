"""True risk by profile and number of risk alleles, and the weight that an endless discovery study would find."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netgain.analyses.sweeps.clinical import ClinicalRule, risks
from netgain.analyses.sweeps.genotypes import DosageLaw
from netgain.core.arrays import Floats
from netgain.errors import InputError

_MAX_STEPS = 100
_STEP = 1e-7  # Newton converges quadratically, so the error left after such a step is about its square


class LocusEffects(NamedTuple):
    """Per-allele log odds ratio, the share of cases that it acts on, and what discovery estimates: (effects,)."""

    log_or: Floats
    pathway_share: Floats
    centre: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "LocusEffects":
        return LocusEffects(self.log_or[rows], self.pathway_share[rows], self.centre[rows])


@dataclass(frozen=True)
class Truth:
    """Some worlds, each with its own effect and law of D.

    Attributes
    ----------
    dosage, probability : (worlds, values)
        D less its mean, and its law.
    intercept : (worlds, profiles)
        The logit of the pathway's risk at the mean of D.
    risk : (worlds, values, profiles)
    marginal : (worlds, profiles)
        True risk averaged over D.
    weight : (worlds,)
        The per-allele weight that an endless discovery study would find.
    """

    dosage: Floats
    probability: Floats
    intercept: Floats
    risk: Floats
    marginal: Floats
    weight: Floats


def true_risk(rule: ClinicalRule, scheme: str, law: DosageLaw, effects: LocusEffects) -> Truth:
    """R = (1 - f) c + f expit(η + a + β D), with a from the recentring `scheme`. The law has a row per effect."""
    log_or, share, centre = effects
    probability = law.probability
    dosage = law.dosage - np.vecdot(probability, law.dosage)[:, None]
    term = log_or[:, None] * dosage
    intercept = rule.intercepts(term, probability, scheme)
    risk = risks(intercept, term)
    if (share < 1).any():
        risk *= share[:, None, None]
        risk += (1 - share)[:, None, None] * rule.risk
    marginal = np.broadcast_to(rule.risk, intercept.shape)
    if scheme == "global":
        marginal = (probability[:, None] @ risk)[:, 0]
    weight = np.where(centre == "pathway", log_or, share * log_or)
    for name, fitted_under in (("outcome", scheme), ("outcome_offset", "global")):
        if len(rows := np.flatnonzero((centre == name) & (weight != 0))):
            values = dosage[rows]
            chances = probability[rows]
            covariance = np.vecdot(chances * values, risk[rows] @ rule.share)
            weight[rows] = _fit(rule, fitted_under, values, chances, covariance, weight[rows], 2 * log_or[rows])
    return Truth(dosage, probability, intercept, risk, marginal, weight)


def _fit(
    rule: ClinicalRule,
    scheme: str,
    dosage: Floats,
    probability: Floats,
    covariance: Floats,
    start: Floats,
    bound: Floats,
) -> Floats:
    """The logistic weight at which the outcome has this covariance with D: Newton, kept between 0 and `bound`.

    With s_k = E[D^k r (1 - r)] in each group that has its own intercept, the covariance rises with the weight at the
    rate Σ share (s_2 - s_1² / s_0).
    """
    moments = np.stack([probability, probability * dosage, probability * dosage**2], axis=1)
    weight = start.copy()
    low = np.minimum(bound, 0)
    high = np.maximum(bound, 0)
    rows = np.arange(len(start))
    for _ in range(_MAX_STEPS):
        now = weight[rows]
        term = now[:, None] * dosage[rows]
        risk = risks(rule.intercepts(term, probability[rows], scheme), term)
        miss = covariance[rows] - np.vecdot(moments[rows, 1], risk @ rule.share)
        sums = moments[rows] @ (risk * (1 - risk))
        share = rule.share
        if scheme == "global":
            sums = (sums @ share)[..., None]
            share = np.ones(1)
        step = miss / ((sums[:, 2] - sums[:, 1] ** 2 / sums[:, 0]) @ share)
        low[rows] = np.where(miss > 0, now, low[rows])
        high[rows] = np.where(miss < 0, now, high[rows])
        done = np.abs(step) < _STEP
        inside = done | ((low[rows] < now + step) & (now + step < high[rows]))
        weight[rows] = np.where(inside, now + step, (low[rows] + high[rows]) / 2)
        if not len(rows := rows[~done]):
            return weight
    raise InputError("The weight of a fit to the whole outcome did not converge. Use fewer or weaker loci.")
