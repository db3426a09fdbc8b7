"""Opt-in and opt-out decision curves (Vickers and Elkin 2006), with bootstrap bands that hold the risks fixed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, batches, ratio
from netgain.core.net_benefit import Decisions, net_benefit, thresholds_passed
from netgain.core.streams import stream
from netgain.evaluation.estimate import tidy
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.resamples import Resamples, bootstrap
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Role, Scoring
from netgain.evaluation.verdicts import decision_counts
from netgain.prediction.predictor import RiskColumn
from netgain.sample.cells import Cells
from netgain.sample.sample import Sample

POLICIES = ("opt_in", "opt_out")
DEFAULTS = ("all", "none")
_NEVER_FLAGGED = -1.0
COLUMNS = {
    "decision": [
        *["policy", "strategy", "threshold", "sensitivity", "specificity", "net_benefit", "lower", "upper"],
        *["standardised", "optimism", "corrected"],
    ],
    "decision_difference": [
        "base",
        "model",
        "policy",
        "threshold",
        "difference",
        "lower",
        "upper",
        "optimism",
        "corrected",
    ],
}


@dataclass(frozen=True)
class DecisionCurves:
    """The curves of some strategies on one sample.

    Attributes
    ----------
    risks
        Each strategy's risk for every cell of the sample.
    optimism
        For the strategies that were fitted to this sample, that of their opt-in net benefit at each threshold.
    thresholds
        Ascending.
    stratify
        Whether the bands resample the outcomes apart, as a case-control sample needs.
    """

    sample: Sample
    risks: Mapping[str, Floats]
    optimism: Mapping[str, Floats]
    thresholds: Floats
    resamples: int
    interval: float
    seed: int
    stratify: bool = False

    def table(self) -> pd.DataFrame:
        """Each strategy, then treating `all` and `none`: first for opting in, then for opting out."""
        names = [*self.risks, *DEFAULTS]
        curves = [self._curve(name) for name in names]
        parts = [curve[policy] for policy in POLICIES for curve in curves]
        points = len(self.thresholds)
        labels = {
            "policy": pd.array(POLICIES, dtype="str").repeat(len(names) * points),
            "strategy": pd.array(names * len(POLICIES), dtype="str").repeat(points),
        }
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        return pd.DataFrame(labels | columns, copy=False)

    def _curve(self, name: str) -> dict[str, dict[str, Floats]]:
        """One strategy's columns under each policy."""
        scores = self._scores(name)
        done = scores.decisions(name, self.thresholds)
        prevalence = done.prevalence[0]
        shared = {
            "threshold": self.thresholds,
            "sensitivity": tidy(ratio(done.tp, prevalence)),
            "specificity": tidy(1 - ratio(done.fp, 1 - prevalence)),
        }
        counts = decision_counts(scores, done)
        counts |= {key: np.full(len(self.thresholds), size) for key, size in scores.sizes.items()}
        curve = {}
        for policy, best in zip(POLICIES, (prevalence, 1 - prevalence), strict=True):
            value = tidy(scores.value(name, policy))
            band = self._band(scores.draws(name, Role.TRAINING, policy))
            corrected = self._corrected(value, policy, self.optimism.get(name))
            benefit = {"net_benefit": value, **band, "standardised": ratio(value, best)}
            curve[policy] = shared | benefit | corrected | counts
        return curve

    def differences(self, pairs: Sequence[Sequence[str]]) -> pd.DataFrame:
        """The model's net benefit less the base's, with a band from resamples that both share."""
        tables = []
        for base, model in pairs:
            scores = self._scores(base, model)
            counts = scores.sizes | decision_counts(scores, scores.decisions(model, self.thresholds))
            counts |= decision_counts(scores, scores.decisions(base, self.thresholds), prefix="_base")
            optimism = None
            if base in self.optimism or model in self.optimism:
                optimism = np.subtract(self.optimism.get(model, 0), self.optimism.get(base, 0))
            for policy in POLICIES:
                gain = tidy(scores.value(model, policy) - scores.value(base, policy))
                draws = scores.draws(model, Role.TRAINING, policy) - scores.draws(base, Role.TRAINING, policy)
                about = {"base": base, "model": model, "policy": policy, "threshold": self.thresholds}
                found = {"difference": gain, **self._band(draws), **self._corrected(gain, policy, optimism)}
                tables.append(pd.DataFrame(about | found | counts))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS["decision_difference"])

    def _scores(self, *names: str) -> Scores:
        if not self.resamples:
            return self._without_bands
        cells = self._merged(names)
        resamples = bootstrap(cells, self.resamples, stream(self.seed, "decision", *names), stratify=self.stratify)
        return self._scored(cells, resamples)

    @cached_property
    def _without_bands(self) -> Scores:
        risks = pd.DataFrame({name: self._risk(name) for name in [*self.risks, *DEFAULTS]}, copy=False)
        return self._scored(self.sample.cells.with_data(risks), ())

    def _scored(self, cells: Cells, resamples: Resamples) -> Scores:
        """Each column of the cells' data is a strategy's risk."""
        predictors = {name: RiskColumn(name) for name in cells.data.columns}
        return Scores(evaluate(cells, predictors, resamples, [self._by_policy], by_subgroup=False))

    def _merged(self, names: Sequence[str]) -> Cells:
        """Rows that no threshold tells apart as one cell, so that a million resample as quickly as a thousand."""
        passed = {name: thresholds_passed(self._risk(name), self.thresholds)[self.sample.cells.cell] for name in names}
        cells = Cells.of(pd.DataFrame(passed), self.sample.outcome.for_scoring(), self.sample.patient)
        # A risk is moved down to the highest threshold that flags it.
        steps = np.r_[_NEVER_FLAGGED, self.thresholds]
        return cells.with_data(pd.DataFrame(steps[cells.data.to_numpy()], columns=list(names)))

    def _risk(self, name: str) -> Floats:
        if name in DEFAULTS:
            return np.full(len(self.sample.cells), 1.0 if name == "all" else _NEVER_FLAGGED)
        return self.risks[name]

    def _by_policy(self, scoring: Scoring) -> dict[str, Floats]:
        return by_policy(scoring.decisions(self.thresholds))

    def _band(self, draws: Floats) -> dict[str, Floats]:
        """Order statistics of the resamples (resamples, thresholds) that have a value."""
        if (blank := np.isnan(draws).all(axis=1)).any():
            draws = draws[~blank]
        if not len(draws):
            return dict.fromkeys(("lower", "upper"), np.full(len(self.thresholds), np.nan))
        # Of n draws, the limit at the level p is the ceil(n p)-th smallest, for p = (1 ± interval) / 2.
        ranks = [max(math.ceil(round(len(draws) * (1 + side * self.interval) / 2, 9)), 1) - 1 for side in (-1, 1)]
        limits = np.empty((draws.shape[1], 2))
        for few in batches(draws.shape[1], len(draws)):
            ordered = draws[:, few].T.copy()
            ordered.sort(axis=1)
            limits[few] = ordered[:, ranks]
        return {"lower": tidy(limits[:, 0]), "upper": tidy(limits[:, 1])}

    def _corrected(self, value: Floats, policy: str, optimism: Floats | None) -> dict[str, Floats]:
        if optimism is None:
            return {"optimism": np.full(len(value), np.nan), "corrected": value}
        if policy == "opt_out":
            # Opt-out net benefit is (opt-in - treating all) / the threshold's odds, and treating all has no optimism.
            optimism = ratio(optimism * (1 - self.thresholds), self.thresholds)
        return {"optimism": tidy(optimism), "corrected": tidy(value - optimism)}


def by_policy(done: Decisions) -> dict[str, Floats]:
    """Net benefit under each policy. Opting out is opting in with the outcomes exchanged.

    Opting in has no value at a threshold of 1, and opting out has none at 0.
    """
    opt_in, opt_out = (np.where(t < 1, t, np.nan) for t in (done.thresholds, 1 - done.thresholds))
    spared = 1 - done.prevalence - done.fp
    missed = done.prevalence - done.tp
    return {"opt_in": net_benefit(done.tp, done.fp, opt_in), "opt_out": net_benefit(spared, missed, opt_out)}
