"""The one pass over resamples: refit each model once, and score it with every measure in every subgroup.

A measured marker is two models in the same pass. External validation is a pass in which nothing refits. A subgroup
is a choice of cells when scoring, and never when fitting.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.core.threads import THREADS, in_order
from netgain.evaluation.measures import NetBenefit
from netgain.evaluation.resamples import Batch, Resamples
from netgain.evaluation.scoring import Measure, Role, Scoring
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.risks import Risks
from netgain.prediction.predictor import Predictor, Refitter
from netgain.regression.fit import Refits
from netgain.sample.cells import Cells, Patients

ALL = "all"


@dataclass(frozen=True)
class Group:
    """The whole sample, or one level of a subgroup column. `rows` picks its cells, and is None for the whole."""

    subgroup: str
    level: str
    sample: Cells
    rows: Ints | None = None

    @cached_property
    def outcome(self) -> Outcome:
        return self.sample.outcome if self.rows is None else self.sample.outcome.take(self.rows)

    @cached_property
    def counts(self) -> Floats:
        return self.of_counts(self.sample.counts)

    @property
    def patients(self) -> Patients:
        return self.sample.patients if self.rows is None else self.sample.patients.take(self.rows)

    def of_counts(self, counts: Floats) -> Floats:
        return counts if self.rows is None else counts.take(self.rows, axis=-1)

    def of_risks(self, risks: Risks) -> Risks:
        return risks if self.rows is None else risks.take(self.rows)


@dataclass
class Draws:
    """What the resamples gave for one model in one group. A resample without a fit gives NaN.

    `pooled_weights` is the sum of the usable resamples' case weights, each scaled to a total of 1. Only net benefit
    needs it.
    """

    parts: dict[tuple[Role, str], list[Floats]] = field(default_factory=lambda: defaultdict(list))
    pooled_weights: Floats | float = 0.0

    def of(self, role: Role, name: str) -> Floats | None:
        """(resamples, k), or None if nothing was resampled."""
        return np.concatenate(self.parts[role, name]) if (role, name) in self.parts else None

    def extend(self, later: "Draws") -> None:
        for key, values in later.parts.items():
            self.parts[key] += values
        self.pooled_weights += later.pooled_weights


@dataclass
class Resampled:
    """One predictor on its way through the resamples. `refits` holds a batch of fits for each batch of resamples."""

    risks: Risks
    measures: Sequence[Measure]
    own_measures: Sequence[Measure]
    own_fit: Refits | None
    calibrated: bool
    draws: list[Draws]
    refits: list[Refits] = field(default_factory=list)

    @property
    def fitted(self) -> bool:
        return self.own_fit is not None

    def measures_in(self, group: Group) -> list[Measure]:
        return [*self.measures, *(self.own_measures if group.rows is None else ())]

    def apparent(self, group: Group) -> Scoring:
        risks = group.of_risks(self.risks)
        calibrated = self.calibrated and group.rows is None
        return Scoring(Role.APPARENT, group.outcome, risks, group.counts[None], risks, self.own_fit, calibrated)


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`. `Scores` turns it into estimates, one group at a time. The first group is everyone."""

    groups: list[Group]
    runs: dict[str, Resampled]


def evaluate(
    cells: Cells,
    predictors: Mapping[str, Predictor],
    resamples: Resamples,
    measures: Sequence[Measure],
    *,
    own_measures: Mapping[str, Sequence[Measure]] | None = None,
    refits: Mapping[str, Sequence[Refits]] | None = None,
    by_subgroup: bool = True,
) -> Evaluation:
    """Score every predictor on every resample, refitting those that were fitted to these cells.

    Parameters
    ----------
    measures
        Taken of every predictor, in the whole sample and in each level of `cells.subgroups`.
    own_measures
        Taken only of the predictor of that name, in the whole sample.
    refits
        A run's `refits` from an earlier pass over the same resamples, which then need not be made again.
    """
    groups = [Group(ALL, ALL, cells), *(subgroups_of(cells) if by_subgroup else ())]
    refitters = {name: predictor.refitter(cells) for name, predictor in predictors.items()}
    runs = {
        name: Resampled(
            risks=predictors[name].risks(cells),
            measures=measures,
            own_measures=(own_measures or {}).get(name, ()),
            own_fit=refitter.own if refitter else None,
            calibrated=bool(refitter and refitter.calibrated),
            draws=[Draws() for _ in groups],
        )
        for name, refitter in refitters.items()
    }
    apparent = {name: [group.of_risks(run.risks) for group in groups] for name, run in runs.items()}

    def batches_to_score() -> Iterator[Callable[[], tuple[Resampled, list[Draws]]]]:
        for number, batch in enumerate(resamples):
            for name, run in runs.items():
                refitted = None
                if refitter := refitters[name]:
                    earlier = refits[name][number] if refits and name in refits else None
                    run.refits.append(refitter.refit(batch.training) if earlier is None else earlier)
                    refitted = _Refitted.of(refitter, run.refits[-1], cells)
                yield partial(_score_batch, run, refitted, batch, groups, apparent[name])

    # With gaps, the time goes to imputing each resample, and batches that waited would only take memory.
    threads = 1 if cells.completions else THREADS.get()
    for run, scored in in_order(batches_to_score(), threads):
        for draws, later in zip(run.draws, scored, strict=True):
            draws.extend(later)
    return Evaluation(groups, runs)


def subgroups_of(cells: Cells) -> Iterator[Group]:
    for name, column in cells.subgroups.frame.items():
        codes = column.cat.codes.to_numpy()
        for code, level in enumerate(column.cat.categories):
            if len(rows := np.flatnonzero(codes == code)):
                yield Group(str(name), level, cells, rows)


@dataclass(frozen=True)
class _Refitted:
    """A batch of refits. Measures are given sound risks throughout: the model's own stand in where none is `usable`.

    With gaps, `averaged` holds the risks of the whole batch, since one pass over the imputed sets serves them all.
    """

    refitter: Refitter
    refits: Refits
    usable: Bools
    averaged: Risks | None

    @classmethod
    def of(cls, refitter: Refitter, refits: Refits, cells: Cells) -> Self:
        filled = refits if refits.usable.all() else refits.filled_with(refitter.own)
        return cls(refitter, filled, refits.usable, refitter.of_refits(filled) if cells.completions else None)

    def risks(self, fits: slice) -> Risks:
        return self.averaged.of_fits(fits) if self.averaged else self.refitter.of_refits(self.refits.take(fits))


def _score_batch(
    run: Resampled, refitted: _Refitted | None, batch: Batch, groups: list[Group], apparent: list[Risks]
) -> tuple[Resampled, list[Draws]]:
    """The run, and this batch's draws in each group. A few fits at a time, so that their risks stay in the cache."""
    found = [Draws() for _ in groups]
    for few in batches(*batch.training.shape):
        counts = {Role.TRAINING: batch.training[few]}
        if batch.test is not None:
            counts[Role.TEST] = batch.test[few]
        elif refitted:  # fixed risks need no test on the sample itself: that is their apparent score
            counts[Role.TEST] = groups[0].counts[None]
        refits = refitted.refits.take(few) if refitted else None
        risks = refitted.risks(few) if refitted else None
        usable = refitted.usable[few] if refitted else np.ones(few.stop - few.start, dtype=bool)
        for group, draws, own in zip(groups, found, apparent, strict=True):
            scored = own if risks is None else group.of_risks(risks)
            for role, all_counts in counts.items():
                calibrated = run.calibrated and role is Role.TRAINING and group.rows is None
                scoring = Scoring(role, group.outcome, scored, group.of_counts(all_counts), own, refits, calibrated)
                _record(draws, scoring, run.measures_in(group), usable)
    return run, found


def _record(draws: Draws, scoring: Scoring, measures: Sequence[Measure], usable: Bools) -> None:
    for measure in measures:
        for name, values in measure(scoring).items():
            draws.parts[scoring.role, name].append(np.where(usable[:, None], values.reshape(len(values), -1), np.nan))
    is_refit = scoring.role is Role.TRAINING and scoring.refits is not None
    if is_refit and any(isinstance(measure, NetBenefit) for measure in measures):
        totals = scoring.weights.sum(axis=1)
        kept = usable & (totals > 0)
        weights = scoring.weights if kept.all() else scoring.weights[kept]
        draws.pooled_weights += np.einsum("f,fc->c", 1 / totals[kept], weights)
