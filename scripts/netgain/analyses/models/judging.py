"""Every model of an analysis, judged in every sample: one pass over the resamples, and the tables that it gives."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from netgain.analyses.models.analysis import Analysis, Pairs
from netgain.analyses.models.settings_typed import JudgeSettings
from netgain.core.arrays import Floats
from netgain.core.frames import Tables, stacked, with_first
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import flagged, rounded_risks
from netgain.core.streams import stream
from netgain.errors import listing
from netgain.evaluation import censored, decision_curves, indices, information, performance, updating, verdicts
from netgain.evaluation.evaluate import Evaluation, evaluate
from netgain.evaluation.measures import PERFORMANCE, NetBenefit
from netgain.evaluation.resamples import Resamples, bootstrap
from netgain.evaluation.scores import Scores, each_group
from netgain.evaluation.scoring import Measure
from netgain.evaluation.updating_pooled import pooled_closed_test
from netgain.evaluation.verdicts import Standard
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction import export
from netgain.prediction.digits import supported_equation_table
from netgain.prediction.support import Support
from netgain.sample.sample import DEVELOPMENT, Sample

_CURVE = "curve_"
_SLOPES = ("calibration_slope", "cox_slope")
_FEW_CHANGING = 10
# Each of these tables starts with the column `sample`.
_BY_SAMPLE = {
    "verdict": verdicts.VERDICT_COLUMNS,
    "subgroup_verdict": ["subgroup", "level", *verdicts.VERDICT_COLUMNS],
    "added_value": verdicts.ADDED_VALUE_COLUMNS,
    "performance": performance.COLUMNS,
    "performance_difference": performance.DIFFERENCE_COLUMNS,
    "calibration_curve": performance.CURVE_COLUMNS,
    "risks_by_outcome": performance.SPREAD_COLUMNS,
    "evpi": information.EVPI_COLUMNS,
    "updating": updating.COLUMNS,
    "updating_decision": updating.DECISION_COLUMNS,
    "updated_equation": ["model", *export.COLUMNS],
    **decision_curves.COLUMNS,
}
COLUMNS = {
    **{name: ["sample", *columns] for name, columns in _BY_SAMPLE.items()},
    **{name: ["model", *columns] for name, columns in indices.COLUMNS.items()},
    "instability": information.INSTABILITY_COLUMNS,
    "instability_range": information.RANGE_COLUMNS,
    "validation_warnings": ["warning"],
}
Found = Iterator[tuple[str, pd.DataFrame]]


@dataclass(frozen=True)
class Judge:
    """How an analysis is judged.

    Attributes
    ----------
    standard
        The thresholds that get a verdict, and what a gain is judged by.
    resamples, stratify, seed
        Of the bootstrap that refits. Every model meets the same resamples.
    grid, band_resamples
        The thresholds of the decision curves, which are off if there are none, and the resamples of their bands.
    """

    analysis: Analysis
    pairs: Pairs
    standard: Standard
    resamples: int = 200
    stratify: bool = False
    seed: int = 1
    grid: Floats = field(default_factory=lambda: np.empty(0))
    band_resamples: int = 1000

    @classmethod
    def of(cls, analysis: Analysis, settings: JudgeSettings) -> Self:
        mcid = Mcid(settings.mcid_fraction, settings.tests_per_case)
        return cls(
            analysis=analysis,
            pairs=analysis.pairs(settings.comparisons),
            standard=Standard(tuple(settings.mark), settings.interval, mcid, settings.harm),
            resamples=settings.bootstrap,
            stratify=settings.stratify,
            seed=settings.seed,
            grid=np.unique(rounded_risks([*settings.grid, *settings.mark])),
            band_resamples=settings.band_resamples,
        )

    def verdict_tables(self) -> Tables:
        """`verdict`, `subgroup_verdict` and `added_value` alone, at a fraction of the cost of `tables`."""
        found = defaultdict(list)
        for name, sample in self.analysis.samples.items():
            for scores in each_group(self._evaluated(name, sample, [NetBenefit(self.standard.thresholds)], {})):
                for table, rows in self._verdicts(scores):
                    found[table].append(with_first(rows, "sample", name))
        return {name: stacked(found[name], COLUMNS[name]) for name in ("verdict", "subgroup_verdict", "added_value")}

    def tables(self) -> Tables:
        """Every table of `COLUMNS`. One that does not apply has only its header."""
        found = defaultdict(list)
        for name, sample in self.analysis.samples.items():
            for table, rows in self._of_sample(name, sample):
                found[table].append(with_first(rows, "sample", name) if table in _BY_SAMPLE else rows)
        tables = {name: stacked(found[name], columns) for name, columns in COLUMNS.items()}
        scored = tables["performance"]
        scored = scored[scored["subgroup"] != "complete"]
        # That a subgroup has one outcome only must not be shared. Nor must a fit's lack of a slope, which says the
        # same of one of its levels.
        is_own_slope = scored["_smallest"].notna()
        shareable = performance.not_estimated(scored[(scored["subgroup"] == "all") & ~is_own_slope])
        lines = [*performance.not_estimated(scored[~is_own_slope]), *performance.not_estimated(scored[is_own_slope])]
        blanks = pd.DataFrame({"warning": lines, "_shared": [line if line in shareable else "" for line in lines]})
        return tables | {"validation_warnings": stacked([tables["validation_warnings"], blanks], ["warning"])}

    def _of_sample(self, name: str, sample: Sample) -> Found:
        fitted = self.analysis.models if name == DEVELOPMENT and self.resamples else {}
        own = {model: self._own_measures(model) for model in fitted}
        measures: list[Measure] = [*PERFORMANCE, *censored.measures_of(sample.outcome)]
        measures.append(NetBenefit(self.standard.thresholds))
        evaluation = self._evaluated(name, sample, measures, own)
        for scores in each_group(evaluation):
            yield from self._verdicts(scores)
            yield from self._performance(scores, subgroups=len(evaluation.groups) - 1)
            if scores.group.rows is None:
                yield from self._decision_curves(sample, scores)
                for model, run in scores.runs.items():
                    yield "evpi", information.value_of_information(scores, model, self.standard.thresholds)
                    if model in fitted:
                        yield from self._refits(scores, model)
                    elif not run.fitted and not sample.outcome.weighted:
                        yield from self._updating(name, scores, model)
                yield "validation_warnings", pd.DataFrame({"warning": list(self._few_changing(name, scores))})

    def _own_measures(self, model: str) -> list[Measure]:
        """What is asked only of a model that was fitted here."""
        fitted = self.analysis.models[model]
        cells = fitted.sample.cells
        instability = information.Instability.of(fitted.risks(cells).risk[0], cells.counts, self.standard.thresholds)
        return [indices.measure_of(fitted), instability, NetBenefit(tuple(self.grid), prefix=_CURVE)]

    def _evaluated(
        self, name: str, sample: Sample, measures: Sequence[Measure], own: Mapping[str, Sequence[Measure]]
    ) -> Evaluation:
        needs_resamples = (name == DEVELOPMENT and self.analysis.models) or sample.outcome.weighted
        resamples = self._resamples(name, sample) if needs_resamples else ()
        return evaluate(sample.cells, self.analysis.predictors, resamples, measures, own_measures=own)

    def _resamples(self, name: str, sample: Sample) -> Resamples:
        """Strata are there for the refits. Without any, a fixed number of events would only narrow the intervals."""
        refitted = name == DEVELOPMENT and bool(self.analysis.models)
        stratify = self.stratify and (refitted or not isinstance(sample.outcome, TimeToEvent))
        return bootstrap(sample.cells, self.resamples, stream(self.seed, "models", name), stratify=stratify)

    def _verdicts(self, scores: Scores) -> Found:
        group = scores.group
        for model in scores.runs:
            table = verdicts.usefulness(scores, model, self.standard)
            if group.rows is None:
                yield "verdict", table
            else:
                yield (
                    "subgroup_verdict",
                    with_first(with_first(table, "level", group.level), "subgroup", group.subgroup),
                )
        for pair in self.pairs:
            yield "added_value", verdicts.added_value(scores, pair, self.standard)

    def _performance(self, scores: Scores, *, subgroups: int) -> Found:
        interval = self.standard.interval
        whole = scores.group.rows is None
        for model in scores.runs:
            curve = performance.curve_of(scores, model, interval)
            table = performance.performance(scores, model, curve, interval, looks=1 if whole else subgroups)
            yield "performance", self._with_smallest(table, scores, [model])
            if whole:
                yield "calibration_curve", performance.curve_table(scores, model, curve, interval)
                yield "risks_by_outcome", performance.risks_by_outcome(scores, model)
        for pair in self.pairs:
            table = performance.performance_difference(scores, pair, interval)
            yield "performance_difference", self._with_smallest(table, scores, pair)

    def _with_smallest(self, table: pd.DataFrame, scores: Scores, models: Sequence[str]) -> pd.DataFrame:
        """For the release policy, beside a fit's own slope: the fewest patients who have a coefficient to themselves.

        If they all had one outcome, the fit is separated and has no slope.
        """
        fitted = [self.analysis.models[model] for model in models if scores.runs[model].fitted]
        smallest = min((model.support.least()["_patients"] for model in fitted), default=np.nan)
        return table.assign(_smallest=np.where(table["measure"].isin(_SLOPES), smallest, np.nan))

    def _refits(self, scores: Scores, model: str) -> Found:
        fitted = self.analysis.models[model]
        tables = indices.index_tables(scores, model, fitted.risk)
        tables["validation"] = tables["validation"].assign(**fitted.support.of_likelihood())
        for table, rows in tables.items():
            yield table, with_first(rows, "model", model)
        yield "instability", information.instability(scores, model, self.standard.thresholds)
        yield "instability_range", information.refit_range(scores, model)
        yield "validation_warnings", pd.DataFrame({"warning": indices.skipped_warning(scores, model)})

    def _decision_curves(self, sample: Sample, scores: Scores) -> Found:
        if not len(self.grid):
            return
        optimism = {}
        for model in (model for model, run in scores.runs.items() if run.fitted):
            found = scores.estimate(model, f"{_CURVE}net_benefit").optimism if self.resamples else None
            optimism[model] = np.full(len(self.grid), np.nan) if found is None else found
        curves = decision_curves.DecisionCurves(
            sample=sample,
            risks={model: run.risks.risk[0] for model, run in scores.runs.items()},
            optimism=optimism,
            thresholds=self.grid,
            resamples=self.band_resamples,
            interval=self.standard.interval,
            seed=self.seed,
            stratify=self.stratify and sample.outcome.weighted and not isinstance(sample.outcome, TimeToEvent),
        )
        decision = censored.with_net_benefit_km(curves.table(), sample, curves.risks, self.standard.thresholds)
        for name, table in (("decision", decision), ("decision_difference", curves.differences(self.pairs))):
            yield name, table.assign(_named=table["threshold"].isin(rounded_risks(self.standard.thresholds)))

    def _updating(self, name: str, scores: Scores, model: str) -> Found:
        sample = self.analysis.samples[name]
        risks = scores.scoring(model).risks
        logit = risks.logit[0]
        if updating.is_refuted(risks, sample.cells):
            warning = (
                f"Sample {name}: {model} is separated, and gives a risk of 0 or 1 to some rows with the other outcome. "
                "No new intercept or slope mends that, so it is not updated. Merge rare levels, or set firth: true."
            )
            yield "validation_warnings", pd.DataFrame({"warning": [warning], "_shared": ""})
            return
        equation = self.analysis.equation(model)
        if sample.cells.lacks(equation.variables):
            found = pooled_closed_test(sample.cells, equation)
        else:
            found = updating.closed_test(sample.cells, logit, equation)
        if found is None:
            return
        predictors = {"before": self.analysis.predictors[model], "after": found.chosen}
        resamples = () if found.method == "none" else self._resamples(name, sample)
        paired = evaluate(
            sample.cells, predictors, resamples, [NetBenefit(self.standard.thresholds)], by_subgroup=False
        )
        tables = {
            "updating": found.table,
            "updating_decision": updating.before_and_after(Scores(paired), found.method, self.standard),
        }
        for table, rows in tables.items():
            yield table, with_first(rows, "model", model).assign(**scores.sizes)
        # Only a refit estimates each coefficient from this sample's own groups.
        estimated = found.equation if found.method == "refit" else replace(found.equation, products=())
        written = supported_equation_table(found.equation, sample.cells, Support.of(estimated, sample.cells))
        yield "updated_equation", with_first(written, "model", model)

    def _few_changing(self, name: str, scores: Scores) -> Iterator[str]:
        """The error of a difference between fixed risks rests on the rows that the two treat differently."""
        events = scores.group.counts * scores.group.outcome.event
        thresholds = np.array(self.standard.thresholds)
        for base, model in (pair for pair in self.pairs if not any(scores.runs[own].fitted for own in pair)):
            before, after = (flagged(scores.runs[own].risks.risk[0], thresholds) for own in (base, model))
            if len(few := thresholds[events @ (before != after) < _FEW_CHANGING]):
                yield (
                    f"Sample {name}: under {_FEW_CHANGING} events change side between {base} and {model} at "
                    f"{listing(f'{100 * t:g}%' for t in few)}, so the interval of that gain may be too narrow."
                )
