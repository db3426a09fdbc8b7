"""From the draws of an evaluation to estimates with their optimism and errors."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from netgain.core.arrays import Bools, Floats
from netgain.core.net_benefit import Decisions, decide, flagged
from netgain.evaluation.estimate import Estimate, known_mean
from netgain.evaluation.evaluate import Evaluation, Group
from netgain.evaluation.measures import NetBenefit
from netgain.evaluation.scoring import HasInfluence, Measure, Role, Scoring
from netgain.sample.cells import Patients


@dataclass
class _Apparent:
    """One model's own scores in one group, with the measure behind each name."""

    scoring: Scoring
    values: dict[str, Floats] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    errors: dict[str, Floats] = field(default_factory=dict)


class Scores:
    """Every model's estimates in one group of an evaluation.

    A model that was fitted to this sample, and any comparison with one, takes its errors from the resamples. So
    does everything if the outcome has weights. Other fixed risks take theirs from each patient's influence.
    """

    def __init__(self, evaluation: Evaluation, position: int = 0) -> None:
        self.group: Group = evaluation.groups[position]
        self.runs = evaluation.runs
        self._position = position
        self._apparent: dict[str, _Apparent] = {}

    @cached_property
    def patients(self) -> Patients:
        return self.group.patients

    @cached_property
    def sizes(self) -> dict[str, float]:
        """The counts by which the release policy judges a row about this group."""
        events = self.group.counts @ self.group.outcome.event
        return {"_patients": self.patients.total, "_events": events, "_non_events": self.group.counts.sum() - events}

    def scoring(self, model: str) -> Scoring:
        return self._own(model).scoring

    def value(self, model: str, name: str) -> Floats:
        """(k,) the apparent value."""
        return self._own(model).values[name]

    def draws(self, model: str, role: Role, name: str) -> Floats:
        """(resamples, k). A resample without a fit is NaN."""
        found = self.runs[model].draws[self._position].of(role, name)
        return np.empty((0, len(self.value(model, name)))) if found is None else found

    def decisions(self, model: str, thresholds: Floats) -> Decisions:
        """The model's apparent decisions, each (thresholds,)."""
        done = self.scoring(model).decisions(thresholds)
        return replace(done, tp=done.tp[0], fp=done.fp[0], prevalence=done.prevalence[0])

    def estimate(self, model: str, name: str, *, resampled: bool = False) -> Estimate:
        """With `resampled`, even fixed risks take their errors from the resamples.

        For a fitted model, each resample's gap (resamples, k) is its refit's score on the resample less that on the
        sample. The optimism is the mean gap, less the part of it that `_noise` puts down to chance.
        """
        value = self.value(model, name)
        run = self.runs[model]
        if not (run.fitted or resampled or self.group.outcome.weighted):
            return Estimate(value, None, self._influence(model, name), resampled=False)
        training = self.draws(model, Role.TRAINING, name)
        if not run.fitted:
            return Estimate(value, None, training - value, resampled=True)
        with np.errstate(invalid="ignore"):
            gaps = training - self.draws(model, Role.TEST, name)
            optimism = known_mean(gaps) - self._noise(model, name)
        return Estimate(value, np.where(self._is_default(model, name), 0 * optimism, optimism), gaps, resampled=True)

    def difference(self, base: str, model: str, name: str) -> Estimate:
        """The model's estimate less the base's, paired."""
        resampled = self.runs[base].fitted or self.runs[model].fitted
        return self.estimate(model, name, resampled=resampled) - self.estimate(base, name, resampled=resampled)

    def _own(self, model: str) -> _Apparent:
        if model not in self._apparent:
            run = self.runs[model]
            own = _Apparent(run.apparent(self.group))
            for measure in run.measures_in(self.group):
                for name, values in measure(own.scoring).items():
                    own.values[name] = values.reshape(-1)
                    own.measures[name] = measure
            self._apparent[model] = own
        return self._apparent[model]

    def _influence(self, model: str, name: str) -> Floats:
        own = self._own(model)
        measure = own.measures[name]
        if name not in own.errors and isinstance(measure, HasInfluence):
            for found, influence in measure.influence(own.scoring, own.values).items():
                own.errors[found] = self.patients.errors(influence.reshape(len(influence), -1))
        return own.errors.get(name, np.empty((0, len(own.values[name]))))

    def _is_default(self, model: str, name: str) -> Bools | bool:
        """For net benefit, the thresholds at which the model flags everyone or no one.

        It is then the same as treating all or none, which is not fitted and has no optimism. What the refits show
        there comes from their flagging differently, which this model does not.
        """
        own = self._own(model)
        measure = own.measures[name]
        if not isinstance(measure, NetBenefit):
            return False
        risk = own.scoring.risks.risk[0]
        lowest, highest = flagged(np.array([risk.min(), risk.max()]), measure.thresholds)
        return lowest == highest

    def _noise(self, model: str, name: str) -> Floats | float:
        """For net benefit, the mean gap that the model's own risks show when held fixed.

        That is no optimism but the luck of the resamples, and taking it off makes the correction far steadier. Net
        benefit is a weighted mean, so its mean over the resamples is its value under their pooled weights.
        """
        own = self._own(model)
        measure = own.measures[name]
        weights = self.runs[model].draws[self._position].pooled_weights
        if not isinstance(measure, NetBenefit) or not isinstance(weights, np.ndarray) or not weights.any():
            return 0.0
        with np.errstate(invalid="ignore", divide="ignore"):
            held = decide(weights, self.group.outcome.event, own.scoring.risks.risk[0], measure.thresholds)
            return getattr(held, name.removeprefix(measure.prefix)) - own.values[name]


def each_group(evaluation: Evaluation) -> Iterator[Scores]:
    """Everyone, then each subgroup. They are made one at a time, since influences take as much room as the rows."""
    for position in range(len(evaluation.groups)):
        yield Scores(evaluation, position)
