"""The indices and the lowess calibration curve that users of rms expect, corrected for optimism.

After Efron (1983) and Harrell, Lee and Mark (1996). They use every level of an ordinal outcome, and the sample's own
share of events. Knots stay where they are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from netgain.core.arrays import Floats, rows_beyond
from netgain.evaluation.censored import WeightedLowess
from netgain.evaluation.lowess import lowess
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Measure, Role, Scoring
from netgain.outcomes.ordinal import Ordinal
from netgain.outcomes.risks import Risks
from netgain.prediction.indices import concordance, gini_weights, nagelkerke, null_deviance, tie_starts
from netgain.prediction.model import Model
from netgain.regression.likelihood import row_deviances
from netgain.regression.recalibration import recalibrate

INDICES = ["dxy", "r2", "intercept", "slope", "d", "u", "q", "brier", "g", "gp"]
COLUMNS = {
    "validation": ("index", "apparent", "training", "test", "optimism", "corrected", "resamples", "skipped"),
    "calibration": ("predicted", "apparent", "corrected", "resamples"),
    "calibration_summary": ("mean_abs_error", "mean_sq_error", "q90_abs_error"),
}
_OF_COX = {"dxy": "harrell_c", "r2": "cox_r2", "slope": "cox_slope", "brier": "brier"}
_MOST_SKIPPED = 0.10
_POINTS = 50


@dataclass(frozen=True)
class Indices:
    """A measure: each of `INDICES` as `index_<name>`, and `lowess`, the smoothed event rate at the risks `grid`."""

    grid: Floats

    @classmethod
    def of(cls, risk: Floats) -> Self:
        """The grid runs from the fifth smallest of the rows' risks to the fifth largest."""
        fifth = min(4, (len(risk) - 1) // 2)
        ends = [fifth, len(risk) - 1 - fifth]
        lowest, highest = np.partition(risk, ends)[ends]
        return cls(np.linspace(lowest, highest, _POINTS))

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        outcome = scoring.outcome
        assert isinstance(outcome, Ordinal) and scoring.refits is not None
        counts = np.broadcast_to(scoring.counts, scoring.risks.logit.shape)
        found = _likelihood_indices(scoring, outcome, counts)
        # From here on, each fit's rows are in ascending order of its risks.
        logits = scoring.risks.ascending_logit - outcome.shift
        risks = Risks.from_logit(logits).risk if outcome.shift else scoring.risks.ascending_risk
        level = scoring.risks.ranked(outcome.level)
        counts = scoring.risks.ranked(counts)
        event = level >= outcome.cut
        gini = gini_weights(counts)
        recalibrated = risks
        if scoring.role is Role.TEST:
            recalibrated = Risks.from_logit(found["intercept"][:, None] + found["slope"][:, None] * logits).risk
        found["dxy"] = concordance(counts, level, logits)[0]
        found["brier"] = np.vecdot(counts, (risks - event) ** 2) / counts.sum(axis=1)
        # Gini's mean difference of the recalibrated log odds, and of the recalibrated risks.
        found["g"] = np.vecdot(gini, logits) * np.abs(found["slope"])
        found["gp"] = np.abs(np.vecdot(gini, recalibrated))
        # Without a finite estimate the risks have a limit, but their log odds do not.
        for name in {*INDICES} - {"dxy", "brier"}:
            found[name] = np.where(scoring.refits.finite | (scoring.role is Role.APPARENT), found[name], np.nan)
        curves = [self._curve(*fit) for fit in zip(logits, risks, counts, counts * event, strict=True)]
        return {"lowess": np.array(curves)} | {f"index_{name}": values for name, values in found.items()}

    def _curve(self, logits: Floats, risk: Floats, rows: Floats, events: Floats) -> Floats:
        """One fit's lowess, without the cells that were not drawn, and with tied risks as one."""
        if not rows.all():
            drawn = np.flatnonzero(rows)
            logits, risk, rows, events = (values.take(drawn) for values in (logits, risk, rows, events))
        starts = tie_starts(logits)
        if len(starts) < len(logits):
            return lowess(risk[starts], np.add.reduceat(rows, starts), np.add.reduceat(events, starts), self.grid)
        return lowess(risk, rows, events, self.grid)


def _likelihood_indices(scoring: Scoring, outcome: Ordinal, counts: Floats) -> dict[str, Floats]:
    """With L the deviance of the risks as they are, L1 that after recalibration and L0 that of the intercepts alone:

    d = (L0 - L1 - 1) / n is discrimination, u = (L - L1 - cuts - 1) / n is unreliability, and q = d - u.
    """
    assert scoring.refits is not None
    cuts = outcome.cuts
    logits = scoring.risks.logit - outcome.shift
    intercepts = scoring.refits.coefficients[:, :cuts]
    intercepts = intercepts - intercepts[:, outcome.cut - 1, None]
    deviance = np.vecdot(counts, row_deviances(logits, intercepts, outcome.level))
    line = np.tile([0.0, 1.0], (len(logits), 1))
    best_deviance = deviance
    if scoring.role is Role.TEST:
        best = recalibrate(logits, outcome.level, counts[0], intercepts)
        line = np.where(best.converged[:, None], best.theta[:, [outcome.cut - 1, cuts]], np.nan)
        best_deviance = -2 * best.value
    totals = counts @ (outcome.level[:, None] == np.arange(cuts + 1)).astype(float)
    n = totals.sum(axis=1)
    null = null_deviance(totals)
    d = (null - best_deviance - 1) / n
    u = (deviance - best_deviance - cuts - 1) / n
    with np.errstate(invalid="ignore", divide="ignore"):
        r2 = nagelkerke(null - best_deviance, null, n)
    return {"r2": r2, "intercept": line[:, 0], "slope": line[:, 1], "d": d, "u": u, "q": d - u}


def measure_of(model: Model) -> Measure:
    """What `index_tables` needs. A Cox model also needs the Brier score and `censored.measures_of` in its pass."""
    indices = Indices.of(model.risk)
    return WeightedLowess(indices.grid) if model.is_cox else indices


def _index_table(scores: Scores, model: str) -> pd.DataFrame:
    if isinstance(scores.group.outcome, Ordinal):
        return _with_emax(pd.concat([_corrected(scores, model, f"index_{name}") for name in INDICES]).set_axis(INDICES))
    table = pd.concat([_corrected(scores, model, name) for name in _OF_COX.values()]).set_axis(list(_OF_COX))
    # Somers' Dxy = 2 (C - 1/2). The optimism is a difference, so it is only doubled.
    table.loc["dxy", ["apparent", "training", "test", "corrected"]] -= 0.5
    table.loc["dxy", ["apparent", "training", "test", "corrected", "optimism"]] *= 2
    return table.reset_index()


def index_tables(scores: Scores, model: str, risk: Floats) -> dict[str, pd.DataFrame]:
    """The tables `validation`, `calibration` and `calibration_summary`. `risk` is that of each row of the sample."""
    skipped = sum(int((~batch.usable).sum()) for batch in scores.runs[model].refits)
    curve = _corrected(scores, model, "lowess").assign(predicted=Indices.of(risk).grid)[list(COLUMNS["calibration"])]
    tables = {
        "validation": _index_table(scores, model).assign(skipped=skipped),
        "calibration": curve.assign(_beyond=rows_beyond(risk, curve["predicted"])),
        "calibration_summary": _calibration_errors(curve, risk),
    }
    return {name: own.assign(**scores.sizes) for name, own in tables.items()}


def skipped_warning(scores: Scores, model: str) -> list[str]:
    """A line if over a tenth of the resamples gave no fit at all."""
    usable = np.concatenate([[], *(batch.usable for batch in scores.runs[model].refits)])
    if not len(usable) or 1 - usable.mean() <= _MOST_SKIPPED:
        return []
    if not isinstance(scores.group.outcome, Ordinal):
        return [
            f"Model {model}: over a tenth of the resamples had no event, or nobody event-free at the horizon, and were "
            "skipped, so its intervals may be too narrow. Choose another horizon, or set stratify: true."
        ]
    return [
        f"Model {model}: over a tenth of the resamples lacked an outcome level and were skipped, so its intervals "
        "may be too narrow. Set stratify: true, or merge rare levels."
    ]


def _corrected(scores: Scores, model: str, name: str) -> pd.DataFrame:
    """Means over the resamples that have both a training and a test score."""
    training, test = (pd.DataFrame(scores.draws(model, role, name)) for role in (Role.TRAINING, Role.TEST))
    both = training.notna() & test.notna()
    table = pd.DataFrame({"apparent": scores.value(model, name), "training": training[both].mean()})
    table["test"] = test[both].mean()
    table["optimism"] = table["training"] - table["test"]
    return table.assign(corrected=table["apparent"] - table["optimism"], resamples=both.sum())


def _with_emax(table: pd.DataFrame) -> pd.DataFrame:
    """Add the largest error of calibration that the corrected intercept and slope imply."""
    intercept, slope = table.loc[["intercept", "slope"], "corrected"]
    risk = np.linspace(0, 1, 2001)
    emax = np.abs(risk - expit(intercept + slope * logit(risk))).max() if slope else np.nan
    row = pd.DataFrame({"apparent": 0.0, "corrected": emax, "resamples": table.loc["slope", "resamples"]}, ["emax"])
    return pd.concat([table[:4], row, table[4:]]).reset_index()


def _calibration_errors(curve: pd.DataFrame, risk: Floats) -> pd.DataFrame:
    known = curve.dropna()
    inside = risk[(risk >= known["predicted"].min()) & (risk <= known["predicted"].max())]
    summary = [np.nan] * 3
    if len(inside):
        error = np.abs(inside - np.interp(inside, known["predicted"], known["corrected"]))
        summary = [error.mean(), np.mean(error**2), np.quantile(error, 0.9)]
    return pd.DataFrame([summary], columns=COLUMNS["calibration_summary"])
