"""The layer's model done the slow and obvious way, sharing no code with the engine."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit


def shifted(logit, term, probability):
    """Each profile's logit plus the shift that keeps its mean risk, by bracketing."""

    def excess(base, own):
        return probability @ expit(base + term) - expit(own)

    return np.array([brentq(excess, own - 40, own + 40, args=(own,), xtol=1e-13) for own in logit])


def exact_gain(logit, weight, dosage, probability, effects, weights, threshold):
    """The gain of a score with `weights` over the clinical one, cell by cell."""
    truth, score = dosage @ effects, dosage @ weights
    risk = expit(shifted(logit, truth, probability)[:, None] + truth)
    flagged = expit(shifted(logit, score, probability)[:, None] + score) >= threshold
    change = flagged.astype(float) - (expit(logit) >= threshold)[:, None]
    return weight @ ((risk - threshold) / (1 - threshold) * change) @ probability


def simulate_rows(logit, weight, dosage, probability, effects, admissions, rng):
    """One study, a row per admission: the patient, class, clinical risk, true risk and outcome.

    `admissions` holds each patient's number of them.
    """
    term = dosage @ effects
    base = shifted(logit, term, probability)
    patient = np.repeat(np.arange(len(admissions)), admissions)
    kind = rng.choice(len(probability), len(admissions), p=probability)[patient]
    profile = rng.choice(len(logit), len(patient), p=weight)
    risk = expit(base[profile] + term[kind])
    outcome = rng.random(len(patient)) < risk
    return {"patient": patient, "kind": kind, "profile": profile, "clinical": expit(logit[profile])} | {
        "risk": risk,
        "outcome": outcome,
    }


def observed_terms(rows, threshold):
    """Each admission's part of the observed gain of the true risk over the clinical one."""
    change = (rows["risk"] >= threshold).astype(float) - (rows["clinical"] >= threshold)
    return change * np.where(rows["outcome"], 1, -threshold / (1 - threshold))
