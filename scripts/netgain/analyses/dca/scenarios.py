"""The clinical model's decisions in each resample, under each assumption about its rule and the truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from netgain.analyses.baseline.study import PUBLISHED, REFIT, Baseline
from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_sample, sample_with_twins
from netgain.core.arrays import Floats
from netgain.core.frames import with_first
from netgain.core.net_benefit import Decisions, Flags
from netgain.evaluation.estimate import Estimate, known_mean
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import NetBenefit
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Measure, Role, Scoring
from netgain.evaluation.verdicts import Standard, decision_counts, usefulness
from netgain.outcomes.risks import Risks
from netgain.prediction.equation import Line
from netgain.sample.sample import DEVELOPMENT, Sample

_PARTS = ("tp", "fp", "prevalence")
_CURVE = "curve_"


@dataclass(frozen=True)
class Scenario:
    """A measure: what a rule is expected to do if the scored risks are true.

    Attributes
    ----------
    line
        A recalibration, applied to the scored risks first.
    rule
        The risks that flag; by default the scored ones.
    observed
        Count real outcomes instead.
    """

    name: str
    cuts: Floats
    line: Line | None = None
    rule: Floats | None = None
    observed: bool = False

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        if scoring.role is Role.TEST:
            return {}
        done = scoring.decisions(self.cuts) if self.observed else self._expected(scoring)
        return {f"{self.name} {part}": getattr(done, part) for part in _PARTS}

    def _expected(self, scoring: Scoring) -> Decisions:
        risks = scoring.risks
        if self.line:
            risks = Risks.from_logit(self.line.intercept + self.line.slope * risks.logit)
        flags = risks.flags(self.cuts) if self.rule is None else Flags(self.rule, self.cuts)
        return flags.decisions(scoring.row_weights, risks.risk[0] if len(risks) == 1 else risks.risk)


@dataclass(frozen=True)
class Curve:
    """One scenario's decisions, and their `draws` (resamples, thresholds). `columns` go into its table as they are."""

    name: str
    point: Decisions
    draws: Decisions
    columns: Mapping[str, Floats | float] = field(default_factory=dict)


@dataclass(frozen=True)
class ResampledDecisions:
    """What one pass over the baseline's resamples gives. None of it depends on the gain that would matter.

    Attributes
    ----------
    verdict
        On the equation in use.
    net_benefit
        The refit's, at the named thresholds.
    """

    verdict: pd.DataFrame
    net_benefit: Estimate
    curves: list[Curve]


def resample_decisions(
    cohort: Cohort, baseline: Baseline, thresholds: Sequence[float], grid: Sequence[float]
) -> ResampledDecisions:
    """Score the bootstrap's fits at the named `thresholds`, and every scenario at those and on the `grid`."""
    cuts = np.union1d(thresholds, grid)
    in_use = baseline.in_use
    interval = baseline.settings.interval
    scenarios = _scenarios(baseline, cuts)
    measures: dict[str, list[Measure]] = defaultdict(list)
    measures[in_use].append(NetBenefit(tuple(cuts), prefix=_CURVE))
    for name, scenario in scenarios:
        measures[name].append(scenario)
    for name in dict.fromkeys([in_use, REFIT]):
        measures[name].append(NetBenefit(tuple(thresholds)))
    scores = baseline.scores(measures)
    curves = [_observed(scores, in_use, cuts, interval), *(_curve(scores, *own) for own in scenarios)]
    if PUBLISHED in baseline.predictors:
        by_admission = cohort_sample(cohort, by_patient=False)
        curves.append(_published_in(sample_with_twins(cohort), baseline, Scenario("with_twins", cuts)))
        curves.append(_published_in(by_admission, baseline, Scenario("published_by_admission", cuts)))
    verdict = with_first(usefulness(scores, in_use, Standard(tuple(thresholds), interval)), "sample", DEVELOPMENT)
    return ResampledDecisions(verdict, scores.estimate(REFIT, "net_benefit"), curves)


def _scenarios(baseline: Baseline, cuts: Floats) -> list[tuple[str, Scenario]]:
    """Each with the predictor whose risks it scores."""
    scenarios = [(baseline.in_use, Scenario("baseline", cuts, line=baseline.recalibration))]
    if published := baseline.predictors.get(PUBLISHED):
        scenarios += [
            (PUBLISHED, Scenario("published", cuts)),
            (REFIT, Scenario("published_rule_refit_truth", cuts, rule=published.risks(baseline.cells).risk[0])),
            (PUBLISHED, Scenario("published_rule_observed", cuts, observed=True)),
        ]
    return scenarios


def _observed(scores: Scores, model: str, cuts: Floats, interval: float) -> Curve:
    """Real outcomes. Net benefit is corrected for optimism; the counts behind it are as found."""
    point = scores.decisions(model, cuts)
    found = [scores.estimate(model, _CURVE + name, resampled=True) for name in ("tp", "fp", "treat_all")]
    # Each resample's error, laid on the figure that was found.
    tp, fp, treat_all = (own.value + own.errors - known_mean(own.errors) for own in found)
    prevalence = treat_all[:, :1] * (1 - cuts[0]) + cuts[0]
    draws = Decisions(cuts, np.maximum(tp, 0), np.maximum(fp, 0), prevalence)
    benefit = scores.estimate(model, f"{_CURVE}net_benefit", resampled=True).columns(interval)
    columns = {"apparent": benefit["estimate"], "optimism": benefit["optimism"]}
    for end, name in (("", "corrected"), ("_lower", "lower"), ("_upper", "upper")):
        columns[f"net_benefit{end}"] = benefit[name]
        columns[f"standardised{end}"] = benefit[name] / point.prevalence
    return Curve("observed", point, draws, {**columns, **scores.sizes, **decision_counts(scores, point)})


def _curve(scores: Scores, model: str, scenario: Scenario) -> Curve:
    names = [f"{scenario.name} {part}" for part in _PARTS]
    point = Decisions(scenario.cuts, *(scores.value(model, name) for name in names))
    draws = Decisions(scenario.cuts, *(scores.draws(model, Role.TRAINING, name) for name in names))
    return Curve(scenario.name, point, draws, {**scores.sizes, **decision_counts(scores, point)})


def _published_in(sample: Sample, baseline: Baseline, scenario: Scenario) -> Curve:
    """The published equation in another reading of the cohort's rows."""
    predictors = {PUBLISHED: baseline.predictors[PUBLISHED]}
    evaluation = evaluate(sample.cells, predictors, baseline.resamples(sample.cells), [scenario])
    return _curve(Scores(evaluation), PUBLISHED, scenario)
