"""The clinical model's verdict, and its decision curves under each assumption about its rule and the truth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netgain.analyses.baseline.study import PUBLISHED, REFIT, Baseline
from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_sample, sample_with_twins
from netgain.core.arrays import Floats
from netgain.core.frames import Tables, stacked, with_first
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import Decisions, decide
from netgain.core.quantiles import central_interval
from netgain.evaluation.estimate import known_mean
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import NetBenefit
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Measure, Role, Scoring
from netgain.evaluation.verdicts import Standard, decision_counts, usefulness
from netgain.outcomes.risks import Risks
from netgain.prediction.equation import Line
from netgain.prediction.support import sample_sizes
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
        weights = scoring.row_weights
        if self.rule is None and len(risks) > 1:  # ranked risks find their thresholds faster
            weights = risks.ranked(weights)
            risks = risks.ascending
        if self.line:
            risks = Risks.from_logit(self.line.intercept + self.line.slope * risks.logit)
        truth = risks.risk[0] if len(risks) == 1 else risks.risk
        return decide(weights, truth, truth if self.rule is None else self.rule, self.cuts)


@dataclass(frozen=True)
class Curves:
    """Tabulates decisions at the named `thresholds` and on the `grid`. The fields are the keys of `dca`."""

    thresholds: Sequence[float]
    grid: Sequence[float]
    mcid_fraction: float
    tests_per_case: float | None
    interval: float

    @property
    def cuts(self) -> Floats:
        return np.union1d(self.thresholds, self.grid)

    @property
    def mcid(self) -> Mcid:
        return Mcid(self.mcid_fraction, self.tests_per_case)

    def of_cohort(self, cohort: Cohort, baseline: Baseline) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The verdict on the equation in use, and every scenario with its interval."""
        in_use = baseline.in_use
        scenarios = [(in_use, Scenario("baseline", self.cuts, line=baseline.recalibration))]
        if published := baseline.predictors.get(PUBLISHED):
            scenarios += [
                (PUBLISHED, Scenario("published", self.cuts)),
                (
                    REFIT,
                    Scenario("published_rule_refit_truth", self.cuts, rule=published.risks(baseline.cells).risk[0]),
                ),
                (PUBLISHED, Scenario("published_rule_observed", self.cuts, observed=True)),
            ]
        measures: dict[str, list[Measure]] = defaultdict(list)
        measures[in_use] += [NetBenefit(tuple(self.thresholds)), NetBenefit(tuple(self.cuts), prefix=_CURVE)]
        for name, scenario in scenarios:
            measures[name].append(scenario)
        scores = baseline.scores(measures)
        tables = [self._observed(scores, in_use), *(self._scenario(scores, *own) for own in scenarios)]
        if published:
            tables.append(self._published_in("with_twins", sample_with_twins(cohort), baseline))
            tables.append(
                self._published_in("published_by_admission", cohort_sample(cohort, by_patient=False), baseline)
            )
        verdict = usefulness(scores, in_use, Standard(tuple(self.thresholds), self.interval))
        return with_first(verdict, "sample", DEVELOPMENT), stacked(tables)

    def of_distribution(self, name: str, shares: Floats, members: Floats, risk: Floats) -> pd.DataFrame:
        """A modelled distribution of profiles, with a band over its ensemble `members` (members, profiles)."""
        point, band = (decide(weight, risk, risk, self.cuts) for weight in (shares, members))
        return self._table(name, point, band)

    def split(self, table: pd.DataFrame) -> Tables:
        """`summary` has the named thresholds, in the user's order, and `curves` has those and the grid."""
        table = table.assign(_named=table["threshold"].isin(self.thresholds))
        named = table[table["_named"]]
        places = pd.Index(self.thresholds).get_indexer(pd.Index(named["threshold"]))
        return {"summary": named.iloc[np.lexsort([places, pd.factorize(named["scenario"])[0]])], "curves": table}

    def _observed(self, scores: Scores, model: str) -> pd.DataFrame:
        """Real outcomes. Net benefit is corrected for optimism; the counts behind it are as found."""
        point = scores.decisions(model, self.cuts)
        found = {name: scores.estimate(model, _CURVE + name, resampled=True) for name in ("tp", "fp", "treat_all")}
        # Each resample's error, laid on the figure that was found.
        tp, fp, treat_all = (own.value + own.errors - known_mean(own.errors) for own in found.values())
        prevalence = treat_all[:, :1] * (1 - self.cuts[0]) + self.cuts[0]
        table = self._table("observed", point, Decisions(self.cuts, np.maximum(tp, 0), np.maximum(fp, 0), prevalence))
        benefit = scores.estimate(model, f"{_CURVE}net_benefit", resampled=True).columns(self.interval)
        for end, name in (("", "corrected"), ("_lower", "lower"), ("_upper", "upper")):
            table[f"net_benefit{end}"] = benefit[name]
            table[f"standardised{end}"] = benefit[name] / point.prevalence
        table = table.assign(apparent=benefit["estimate"], optimism=benefit["optimism"])
        return table.assign(**scores.sizes, **decision_counts(scores, point))

    def _scenario(self, scores: Scores, model: str, scenario: Scenario) -> pd.DataFrame:
        names = [f"{scenario.name} {part}" for part in _PARTS]
        point = Decisions(self.cuts, *(scores.value(model, name) for name in names))
        draws = Decisions(self.cuts, *(scores.draws(model, Role.TRAINING, name) for name in names))
        return self._table(scenario.name, point, draws).assign(**scores.sizes, **decision_counts(scores, point))

    def _published_in(self, name: str, sample: Sample, baseline: Baseline) -> pd.DataFrame:
        """The published equation in another reading of the cohort's rows."""
        scenario = Scenario(name, self.cuts)
        predictors = {PUBLISHED: baseline.predictors[PUBLISHED]}
        evaluation = evaluate(sample.cells, predictors, baseline.resamples(sample.cells), [scenario])
        return self._scenario(Scores(evaluation), PUBLISHED, scenario)

    def _table(self, name: str, point: Decisions, draws: Decisions) -> pd.DataFrame:
        usable = ~np.isnan(draws.tp).any(axis=1)
        columns: dict[str, object] = {"scenario": name, "threshold": point.thresholds, **self._measures(point)}
        for measure, values in self._measures(draws).items():
            columns[f"{measure}_lower"], columns[f"{measure}_upper"] = central_interval(values[usable], self.interval)
        rule = self.mcid.rule(self.mcid.of(point), point.perfect_gain)
        return pd.DataFrame(columns).assign(resamples=usable.sum(), perfect_gain=point.perfect_gain, mcid_rule=rule)

    def _measures(self, decisions: Decisions) -> dict[str, Floats]:
        return {
            "net_benefit": decisions.net_benefit,
            "treat_all": decisions.treat_all,
            "standardised": decisions.net_benefit / np.maximum(decisions.prevalence, np.finfo(float).tiny),
            "tp_per_1000": 1000 * decisions.tp,
            "fp_per_1000": 1000 * decisions.fp,
            "flagged": decisions.flagged,
            "mcid": self.mcid.of(decisions),
        }


def recalibration_table(baseline: Baseline) -> pd.DataFrame:
    """Whether the risks in use agree with the cohort, and the line that was applied where they serve as the truth."""
    line = baseline.recalibration or Line(np.nan, np.nan)
    found = {measure: baseline.calibration(measure) for measure in ("calibration_slope", "oe_ratio")}
    action = "agrees" if baseline.agrees_with_cohort else "recalibrated" if baseline.recalibration else "kept"
    sizes = sample_sizes(baseline.cells)
    return pd.DataFrame([{"model": baseline.in_use, **found, "action": action, **vars(line), **sizes}])
