"""The true risks and the scores of every cell (a clinical profile with a class of markers), world by world.

Arrays run over (worlds, profiles, classes). What is the same in every world has a first axis of length 1.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netgain.analyses.layer.logits import FixedLogits, FlagShares, Logits
from netgain.analyses.layer.markers import MarkerPanel, expectation, of_profile
from netgain.analyses.layer.modifiers import Modifier
from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.core.population import Population
from netgain.core.recentring import recentre

Measures = dict[str | tuple[str, ...], Floats]

_FLAGS_KEPT = 25_000_000
_CHUNK = 120_000
_LARGEST_CHUNK = 1_000_000


@dataclass(frozen=True)
class Score:
    """How markers enter a logit: `weights` (worlds or 1, terms), times a modifier's multipliers, recentred."""

    weights: Floats
    scheme: str = "profile"
    modifier: Modifier | None = None


@dataclass(frozen=True)
class Layer:
    """Markers on top of a clinical model, in some worlds.

    Attributes
    ----------
    truth
        The true effects, a row per world. The score `ceiling` carries them too.
    scores
        The other scores, each with one row of weights.
    """

    population: Population
    panel: MarkerPanel
    truth: Score
    scores: Mapping[str, Score]

    def __len__(self) -> int:
        return len(self.truth.weights)

    @cached_property
    def members(self) -> Ints:
        """The worlds take the population's members in turn."""
        return np.arange(len(self)) % len(self.population.weights)

    @cached_property
    def probability(self) -> Floats:
        """Of the classes: (classes,), or (profiles, classes) if the markers depend on the profile."""
        return self.panel.given(self.population.group)

    @cached_property
    def overall_probability(self) -> Floats:
        """(classes,) in this population."""
        return (
            self.probability if self.probability.ndim == 1 else self.population.pooled().weights[0] @ self.probability
        )

    def profiles_by_class(self, weights: Floats) -> Floats:
        """The profiles' shares among those of each class: (..., profiles) to (..., profiles, classes or 1)."""
        if self.probability.ndim == 1:
            return weights[..., None]
        joint = weights[..., None] * self.probability + 1e-300
        return joint / joint.sum(axis=-2, keepdims=True)

    @cached_property
    def levels(self) -> dict[str, Bools]:
        return self.population.levels(self.truth.modifier.by if self.truth.modifier else None)

    @cached_property
    def level_shares(self) -> Floats:
        """(members, levels)"""
        return self.population.weights @ np.array(list(self.levels.values()), dtype=float).T

    @cached_property
    def level_weights(self) -> Floats:
        """(members, levels, profiles) shares within each level."""
        inside = self.population.weights[:, None] * np.array(list(self.levels.values()))
        return inside / self.level_shares[..., None]

    @cached_property
    def true_logits(self) -> Logits:
        return self._solve(self.truth, self.panel, self.population.offset)

    @cached_property
    def rules(self) -> dict[str, Logits]:
        """Every score that uses the markers."""
        return self.rules_on(self.panel, len(self.panel.probability))

    def rules_on(self, panel: MarkerPanel, classes: int) -> dict[str, Logits]:
        """The scores with the weights of `panel`'s terms alone, recentred afresh.

        `classes` counts those of all the panels that are in use at once, whose flags must fit in memory.
        """
        is_truth = panel is self.panel and not self.population.offset
        rules = {"ceiling": self.true_logits if is_truth else self._solve(self.truth, panel)}
        rules |= {name: self._solve(score, panel) for name, score in self.scores.items()}
        bins = self.population.bins
        most = _FLAGS_KEPT // (classes * len(self.population.logit) * len(rules))
        return {
            name: FixedLogits(panel, rule.probability, rule.base, rule.weights, rule.stratum, bins, most)
            if len(rule.base) == 1
            else rule
            for name, rule in rules.items()
        }

    def as_one_world(self) -> "Layer":
        """The first world's effects, in the mean of the population's members."""
        truth = replace(self.truth, weights=self.truth.weights[:1])
        return self if len(self) == 1 else replace(self, population=self.population.pooled(), truth=truth)

    def split(self, worlds: int) -> Iterator["Layer"]:
        """Layers of at most that many worlds, in order, each world with the member that it has here."""
        for start in range(0, len(self), worlds):
            truth = replace(self.truth, weights=self.truth.weights[start : start + worlds])
            population = replace(self.population, weights=np.roll(self.population.weights, -start, axis=0))
            yield replace(self, population=population, truth=truth)

    def depends_on_member(self, score: Score) -> bool:
        by_ratio = score.modifier is not None and score.modifier.ratio is not None
        return len(self.population.weights) > 1 and (score.scheme == "global" or by_ratio)

    def _solve(self, score: Score, panel: MarkerPanel, offset: float = 0.0) -> Logits:
        """logit = η + offset + m b·G + a, with the shifts a found within each stratum of the modifiers."""
        population = self.population
        weights = score.weights[:, [self.panel.terms.index(term) for term in panel.terms]]
        member = self.members if self.depends_on_member(score) else np.zeros(len(weights), dtype=int)
        stratum = population.strata(list(dict.fromkeys(m.by for m in (self.truth.modifier, score.modifier) if m)))
        groups = [np.flatnonzero(stratum == index) for index in range(stratum.max() + 1)]
        multiplier: Floats = np.ones((len(member), len(groups)))
        if score.modifier:
            side = population.traits[score.modifier.by][[group[0] for group in groups]].astype(int)
            multiplier = score.modifier.multipliers(population)[member][:, side]
        weights = multiplier[:, :, None] * weights[:, None, :]
        logit = population.logit + offset
        probability = self.probability if panel is self.panel else panel.given(population.group)
        base = np.tile(logit, (len(weights), 1))
        for part in batches(len(weights), len(panel.probability) + len(logit), 1_000_000):
            for index, group in enumerate(groups):
                shares = population.weights[member[part]][:, group]
                term = weights[part, index] @ panel.dosage.T
                chances = of_profile(probability, group[0])
                base[part, group] += recentre(logit[group], shares, term, chances, scheme=score.scheme)
        return Logits(panel, probability, base, weights, stratum)

    def over_worlds(self, measure: Callable[["Worlds"], Measures], *, together: int = 1) -> Measures:
        """Apply `measure` to a few worlds at a time, and join its arrays along their first axis.

        They are as many as fit the cache, or `together` if that is more and memory allows.
        """
        size = len(self.population.logit) * len(self.panel.probability)
        found: Measures = {}
        for part in batches(len(self), size, max(_CHUNK, min(together * size, _LARGEST_CHUNK))):
            for key, values in measure(Worlds(self, part)).items():
                if key not in found:
                    found[key] = np.empty((len(self), *values.shape[1:]))
                found[key][part] = values
        return found


@dataclass(frozen=True)
class Worlds:
    """Some worlds of a layer, with their cells worked out."""

    layer: Layer
    part: slice | Ints

    @cached_property
    def risk(self) -> Floats:
        return self.layer.true_logits.take(self.part).risk()

    @cached_property
    def mean_risk(self) -> Floats:
        """(worlds, profiles)"""
        return expectation(self.risk, self.layer.probability)

    @cached_property
    def weights(self) -> Floats:
        """(worlds or 1, levels, profiles)"""
        weights = self.layer.level_weights
        return weights if len(weights) == 1 else weights[self.layer.members[self.part]]

    @cached_property
    def rules(self) -> dict[str, Logits]:
        return {name: rule.take(self.part) for name, rule in self.layer.rules.items()}

    def comparator(self, name: str) -> Floats:
        """(worlds or 1, profiles) logits of a rule that ignores the markers: `clinical` or `marginal`."""
        population = self.layer.population
        if name == "clinical":
            return population.logit[None]
        if self.layer.truth.scheme == "profile":
            return population.logit[None] + population.offset
        return np.log(self.mean_risk) - np.log(np.maximum(1 - self.mean_risk, 1e-300))

    def tallies(self, cuts: Floats, comparators: Sequence[str] = ()) -> dict[str, FlagShares]:
        """What the clinical score, the comparators and every score flag."""
        tallies = {}
        for name in dict.fromkeys(["clinical", *comparators]):
            flagged = (self.comparator(name)[..., None] >= cuts).astype(float)
            tallies[name] = FlagShares(flagged, flagged * self.mean_risk[..., None])
        return tallies | {name: rule.tally(self.risk, self.mean_risk, cuts) for name, rule in self.rules.items()}
