"""The exact gain of a score that weights every causal variant alike, as an endless discovery study would."""

import numpy as np
from scipy.special import logit

from netgain.analyses.sweeps.clinical import ClinicalRule, risks
from netgain.analyses.sweeps.genotypes import DosageLaw
from netgain.analyses.sweeps.truth import LocusEffects, true_risk
from netgain.core.arrays import Floats
from netgain.core.auc import weighted_auc
from netgain.core.cells import auc_by_world
from netgain.core.monte_carlo import denoised
from netgain.core.net_benefit import decide, net_benefit


def known_gain(
    rule: ClinicalRule, scheme: str, law: DosageLaw, effects: LocusEffects, *, detail: bool
) -> dict[str, Floats]:
    """Net benefit of adding the score b D to the clinical model, summed over profiles and values of D.

    The `law` has a row for each of the `effects`.

    Returns
    -------
    Arrays that broadcast to (effects, thresholds): `gain`, `baseline_nb` and the weight b as `score_log_or`. With
    `detail`, also the gain over the best rule without genotype, the changes in true and false positives, the share
    flagged, and the AUC with and without the score.
    """
    truth = true_risk(rule, scheme, law, effects)
    term = truth.weight[:, None] * truth.dosage
    intercept = truth.intercept
    refitted = truth.weight != effects.log_or
    if refitted.any() and (detail or scheme == "global"):
        intercept = intercept.copy()
        intercept[refitted] = rule.intercepts(term[refitted], truth.probability[refitted], scheme)

    clinical = decide(rule.share, truth.marginal, rule.risk, rule.thresholds)
    tp = clinical.tp.copy()
    fp = clinical.fp.copy()
    varies = truth.weight != 0
    for index, cut in enumerate(rule.cuts):
        # The lowest clinical logit that is flagged at each value of D. Recentring by profile makes the clinical
        # risk the mean of the score's risks, so the cut is that mean for a score that just meets the threshold.
        if scheme == "profile":
            lowest = logit(np.minimum((truth.probability[:, None] @ risks(cut - term, term))[:, 0], 1))
        else:
            lowest = cut - term - (intercept - rule.logit)[:, :1]
        flag = rule.bins.share_at_or_above(lowest)  # (effects, values, profiles)
        flagged = np.vecdot(flag @ rule.share, truth.probability)
        flag *= truth.risk
        found = np.vecdot(flag @ rule.share, truth.probability)
        tp[varies, index] = found[varies]
        fp[varies, index] = (flagged - found)[varies]

    benefit = net_benefit(tp, fp, rule.thresholds)
    result = {
        "score_log_or": truth.weight[:, None],
        "baseline_nb": clinical.net_benefit,
        "gain": denoised(benefit - clinical.net_benefit),
    }
    if not detail:
        return result
    score = (intercept[:, None] + term[..., None]).reshape(len(term), -1)
    weight = (truth.probability[:, :, None] * rule.share).reshape(score.shape)
    return result | {
        "gain_vs_marginal": denoised(benefit - rule.net_benefit(truth.marginal, truth.marginal)),
        "extra_tp_per_1000": 1000 * (tp - clinical.tp),
        "extra_fp_per_1000": 1000 * (fp - clinical.fp),
        "flagged": tp + fp,
        "auc": auc_by_world(weight, truth.risk.reshape(score.shape), score)[:, None],
        "baseline_auc": weighted_auc(rule.share, truth.marginal, rule.logit)[:, None],
    }
