"""The measures that every model gets: discrimination, calibration, overall error and net benefit.

y is the event, p its risk, L = logit p, and n the number of rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from netgain.core.arrays import Floats, ratio
from netgain.core.auc import mid_cumulative
from netgain.core.net_benefit import flagged
from netgain.evaluation.calibration import calibration_intercepts
from netgain.evaluation.scoring import Scoring


@dataclass(frozen=True)
class Discrimination:
    """`auc`: the chance that an event outranks a non-event, ties counting half."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        with np.errstate(invalid="ignore", divide="ignore"):
            auc = scoring.risks.ranking(scoring.outcome.event).auc(scoring.ranked_weights)
        return {"auc": np.where(_has_both_outcomes(scoring), auc, np.nan)}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        # (the share of the other class that the row ranks rightly - auc) / the size of its own class
        weights = scoring.ranked_weights[0]
        event = scoring.risks.ranked(scoring.outcome.event)[0]
        logit = scoring.risks.ascending_logit[0]
        events = weights @ event
        non_events = weights.sum() - events
        outranks = ratio(mid_cumulative(weights * (1 - event), logit), non_events)
        is_outranked = 1 - ratio(mid_cumulative(weights * event, logit), events)
        ranked = np.where(
            event, ratio(outranks - values["auc"], events), ratio(is_outranked - values["auc"], non_events)
        )
        influence = np.empty(len(ranked))
        influence[scoring.risks.order[0]] = ranked
        return {"auc": influence}


@dataclass(frozen=True)
class OverallError:
    """`brier` is the mean of e = (y - p)^2. `scaled_brier` is 1 - brier / V, where V is the variance of y."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        errors = scoring.risks.risk - scoring.outcome.event
        brier = np.vecdot(scoring.weights, np.square(errors, out=errors)) / scoring.total
        variance = np.where(_has_both_outcomes(scoring), scoring.prevalence * (1 - scoring.prevalence), np.nan)
        return {"brier": brier, "scaled_brier": 1 - brier / variance}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        event = scoring.outcome.event
        errors = (scoring.risks.risk[0] - event) ** 2
        null_errors = (scoring.prevalence - event) ** 2
        variance = scoring.prevalence * (1 - scoring.prevalence)
        return {
            "brier": (errors - values["brier"]) / scoring.total,
            "scaled_brier": ratio(null_errors * (1 - values["scaled_brier"]) - errors, scoring.total * variance),
        }


@dataclass(frozen=True)
class MeanRisk:
    """`prevalence`, `mean_risk`, and `oe_ratio`: the observed events over the expected."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        observed = scoring.prevalence
        return {"prevalence": observed, "mean_risk": scoring.mean_risk, "oe_ratio": ratio(observed, scoring.mean_risk)}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        event = scoring.outcome.event
        risk = scoring.risks.risk[0]
        on_log_scale = ratio(event, scoring.prevalence) - ratio(risk, scoring.mean_risk)
        return {
            "prevalence": (event - scoring.prevalence) / scoring.total,
            "mean_risk": (risk - scoring.mean_risk) / scoring.total,
            "oe_ratio": values["oe_ratio"] * on_log_scale / scoring.total,
        }


@dataclass(frozen=True)
class CalibrationIntercept:
    """`calibration_intercept`: a in F(a + L). Above 0, the risks are too low."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        if scoring.calibrated:
            return {"calibration_intercept": np.zeros(scoring.fits)}
        intercepts = calibration_intercepts(scoring.risks.logit, scoring.outcome.event, scoring.weights)
        return {"calibration_intercept": intercepts}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        risk = expit(values["calibration_intercept"] + scoring.risks.logit[0])
        information = scoring.weights[0] @ (risk * (1 - risk))
        return {"calibration_intercept": ratio(scoring.outcome.event - risk, information)}


@dataclass(frozen=True)
class CalibrationSlope:
    """`calibration_slope`: b in F(a + bL). Below 1, the risks are too extreme."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        return {"calibration_slope": scoring.lines[:, 1]}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        # With c = L less its mean under the weights p(1 - p): influence = c (y - p) / sum of p(1 - p) c^2
        intercept, slope = scoring.lines[0]
        logit = scoring.risks.logit[0]
        risk = expit(intercept + slope * logit)
        variance = scoring.risks.where_finite(scoring.weights[0]) * risk * (1 - risk)
        centred = scoring.risks.where_finite(logit - ratio(variance @ logit, variance.sum()))
        return {"calibration_slope": ratio(centred * (scoring.outcome.event - risk), variance @ centred**2)}


@dataclass(frozen=True)
class NetBenefit:
    """`net_benefit` and `treat_all` at each threshold t, with the shares `tp` and `fp` behind the first.

    A row's benefit is (y - t) / (1 - t) if it is flagged, and 0 if not. `prefix` goes before each name.
    """

    thresholds: tuple[float, ...]
    prefix: str = ""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        with np.errstate(invalid="ignore", divide="ignore"):
            done = scoring.decisions(self.thresholds)
            values = {"net_benefit": done.net_benefit, "treat_all": done.treat_all, "tp": done.tp, "fp": done.fp}
        return {self.prefix + name: value for name, value in values.items()}

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        thresholds = np.array(self.thresholds)
        benefit = (scoring.outcome.event[:, None] - thresholds) / (1 - thresholds)
        rows = {"net_benefit": benefit * flagged(scoring.risks.risk[0], thresholds), "treat_all": benefit}
        return {self.prefix + name: (own - values[self.prefix + name]) / scoring.total for name, own in rows.items()}


PERFORMANCE = (Discrimination(), OverallError(), MeanRisk(), CalibrationIntercept(), CalibrationSlope())


def _has_both_outcomes(scoring: Scoring) -> np.ndarray:
    return (scoring.prevalence > 1e-12) & (scoring.prevalence < 1 - 1e-12)
