"""The clinical rule that a genetic score must improve on, in a population of the sweeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.copula.distribution import Ensemble
from netgain.core.arrays import Floats
from netgain.core.binning import Bins
from netgain.core.cells import risks_of_pairs
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import cuts_at, decide
from netgain.core.population import Population
from netgain.core.recentring import recentre
from netgain.prediction.equation import Equation

_SATURATED = 30.0  # a risk this close to 0 or 1 changes no sum, and one closer has no finite odds


@dataclass(frozen=True)
class ClinicalRule:
    """Flagging by clinical risk at some thresholds, with the gain over it that would matter at each.

    Attributes
    ----------
    population
        One member, in ascending bins.
    mcid, perfect_gain : (thresholds,)
    """

    population: Population
    thresholds: Floats
    mcid: Floats
    perfect_gain: Floats
    standard: Mcid

    @classmethod
    def of(cls, logits: Floats, weight: Floats, thresholds: ArrayLike, standard: Mcid) -> Self:
        population = Population.of(np.clip(logits, -_SATURATED, _SATURATED), weight).in_bins([], cuts_at(thresholds))
        decisions = population.decisions(thresholds)
        return cls(population, decisions.thresholds, standard.of(decisions)[0], decisions.perfect_gain[0], standard)

    @property
    def bins(self) -> Bins:
        return self.population.bins[0]

    @property
    def logit(self) -> Floats:
        return self.population.logit

    @property
    def share(self) -> Floats:
        return self.population.weights[0]

    @property
    def risk(self) -> Floats:
        return self.population.risk

    @cached_property
    def cuts(self) -> Floats:
        """The thresholds as logits."""
        return cuts_at(self.thresholds)

    def intercepts(self, term: Floats, probability: Floats, scheme: str) -> Floats:
        """Each profile's logit where a genetic term with this law is 0: (..., values) to (..., profiles)."""
        return self.logit + recentre(self.logit, self.share, term, probability, scheme=scheme)

    def net_benefit(self, truth: Floats, predicted: Floats) -> Floats:
        """Net benefit of a rule that sees the profile alone: (..., profiles) to (..., thresholds)."""
        return decide(self.share, truth, predicted, self.thresholds).net_benefit


@dataclass(frozen=True)
class ClinicalRules:
    """Where a scenario's populations come from."""

    cohort: Cohort
    equations: Mapping[str, Equation]
    ensemble: Ensemble | None
    thresholds: Sequence[float]
    standard: Mcid

    def __call__(self, equation: str, population: str) -> list[ClinicalRule]:
        """The rule in the cohort alone, or in every member of the ensemble."""
        ensemble = None if population == "cohort" else self.ensemble
        profiles = ensemble.profiles if ensemble else self.cohort.profiles
        weights = ensemble.members if ensemble else self.cohort.per_profile()[None]
        logits = self.equations[equation].logit(profiles)
        return [ClinicalRule.of(logits, weight, self.thresholds, self.standard) for weight in weights]


def risks(intercept: Floats, term: Floats) -> Floats:
    """expit(intercept + term) for every pair: (..., profiles) and (..., values) to (..., values, profiles)."""
    rows = np.exp(-term).reshape(-1, term.shape[-1])
    columns = np.exp(-intercept).reshape(len(rows), 1, -1)
    return risks_of_pairs(rows, columns).reshape(*term.shape, -1)
