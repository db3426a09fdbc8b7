"""A scenario's panels, effects and populations, put together as the layer of each of its variants."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from netgain.analyses.layer.adjusting import conditional_effects
from netgain.analyses.layer.dependence import MarkerLaw, marker_law
from netgain.analyses.layer.effects import Effect, EvidenceTables, build_effects
from netgain.analyses.layer.engine import Layer, Score
from netgain.analyses.layer.flows import band_edges
from netgain.analyses.layer.markers import MarkerPanel
from netgain.analyses.layer.modifiers import Modifier
from netgain.analyses.layer.options import (
    Scale,
    ScenarioPlan,
)
from netgain.analyses.layer.panels import build_panels
from netgain.analyses.layer.pilot import Pilot, learn, read_pilots
from netgain.analyses.layer.plan import Variant, variants
from netgain.analyses.layer.sources import Clinical, build_source
from netgain.core.arrays import Floats
from netgain.core.net_benefit import cuts_at
from netgain.core.population import Population
from netgain.errors import InputError
from netgain.tables.table import Reader

_MAX_CELLS = 12_000_000
_MAX_SHIFTS = 60_000_000


@dataclass(frozen=True)
class Markers:
    """A panel with its effects in one population. `worlds` keeps the conditional effects under each truth."""

    law: MarkerLaw
    effects: list[Effect]
    pilots: Mapping[str, Pilot]
    worlds: dict[str, Floats]


class ScenarioInputs:
    """A scenario with its files read."""

    def __init__(self, plan: ScenarioPlan, read: Reader, clinical: Clinical, evidence: EvidenceTables) -> None:
        self.plan = plan
        self.variants = variants(plan)
        design = clinical.equations["refit"].design if clinical.equations else None
        self._pilots = read_pilots(plan, clinical.cohort, design, read)
        self.terms = dict(plan.terms)
        for pilot in self._pilots:
            self.terms |= {name: pilot.described(name, plan.terms[name]) for name in map(str, pilot.markers)}
        self.panels = build_panels(replace(plan, terms=self.terms), read, evidence)
        self.effects = build_effects(plan, read, evidence)
        self.sources = {name: build_source(name, plan, clinical, read) for name in plan.populations}
        self.modifiers = {name: Modifier(name, **vars(entry)) for name, entry in plan.modifiers.items()}
        self._markers: dict[tuple[str, str, str], Markers] = {}

    def markers(self, variant: Variant) -> Markers:
        """How the variant's markers go with the predictors and each other, and their effects as given."""
        key = variant.panel, variant.effects, variant.population
        if key not in self._markers:
            panel = self.panels[variant.panel]
            people = self.sources[variant.population].covariates
            terms = {term: self.terms[term] for term in panel.terms}
            learned, piloted, pilots = learn(self._pilots, terms, people.design, self.plan)
            given = self.effects[variant.effects]
            effects = {term: given[term] if term in given else piloted[term] for term in panel.terms}
            medians = {term: effect.median for term, effect in effects.items()}
            law = marker_law(panel, self.terms, people, medians, learned)
            self._markers[key] = Markers(law, [effects[term] for term in law.panel.terms], pilots, {})
        return self._markers[key]

    def worlds(self, variant: Variant, truth: str) -> Floats:
        """(worlds, terms) conditional effects, before any scale; one world if nothing is uncertain."""
        markers = self.markers(variant)
        if truth not in markers.worlds:
            given = np.column_stack(np.broadcast_arrays(*(effect.under(truth) for effect in markers.effects)))
            crude = np.array([not effect.adjusted for effect in markers.effects])
            people = self.sources[variant.population].covariates
            key = f"layer.effects.{variant.effects}"
            markers.worlds[truth] = conditional_effects(given, crude, markers.law, people, key)
        return markers.worlds[truth]

    def population(self, variant: Variant) -> Population:
        """The variant's profiles before any binning, grouped by their markers' frequencies."""
        source = self.sources[variant.population]
        group = self.markers(variant).law.group
        return source.population if group is None else replace(source.population, group=group[source.kept])

    def layer(self, variant: Variant) -> Layer:
        """The variant's population, truth and scores, ready to be evaluated."""
        panel = self.markers(variant).law.panel
        modifier = self.modifiers.get(variant.modifier)
        scores = self._scores(variant, panel)
        by = list(dict.fromkeys(m.by for m in (modifier, *(score.modifier for score in scores.values())) if m))
        cuts = cuts_at([*self.plan.thresholds, *self.plan.curve])
        population = self.population(variant).binned(by, np.concatenate([cuts, band_edges(self.plan.bands)]))
        if modifier:
            modifier.multipliers(population)  # refuses an empty stratum before any work
        truth = self.worlds(variant, variant.truth) * scale_of(panel, variant.scale)
        if len(truth) == 1:
            truth = truth.repeat(len(population.weights), axis=0)
        profiles = len(population.logit)
        if profiles * len(panel.probability) > _MAX_CELLS or profiles * len(truth) > _MAX_SHIFTS:
            raise InputError(
                f"layer.scenarios.{self.plan.name} is too large for the {profiles:,} profiles of the population "
                f"{variant.population}. Use a smaller panel or fewer n_draws."
            )
        if population.group is not None and "global" in {variant.scheme, *(own.scheme for own in scores.values())}:
            raise InputError(
                f"layer.scenarios.{self.plan.name} has the scheme global and a marker whose frequency depends on "
                "the predictors. One intercept would count what they share twice. Use the scheme profile."
            )
        return Layer(population, panel, Score(truth, variant.scheme, modifier), scores)

    def _scores(self, variant: Variant, panel: MarkerPanel) -> dict[str, Score]:
        median = self.worlds(variant, "median")
        own = dict(zip(panel.terms, median[0], strict=True))

        def weight(given: str | float) -> float:
            """A number, or a term whose median to use."""
            if not isinstance(given, str):
                return given
            return own[given] if given in own else self.effects[variant.effects][given].median

        scores = {"realised": Score(median, variant.scheme)}
        for name, score in self.plan.scores.items():
            weights = median
            if score.weights is not None:
                weights = panel.vector({term: weight(given) for term, given in score.weights.items()})[None]
            scheme = score.scheme or variant.scheme
            scores[name] = Score(weights * scale_of(panel, score.scale), scheme, self.modifiers.get(score.modifier))
        return scores


def scale_of(panel: MarkerPanel, scale: Scale) -> Floats:
    """A factor for each term, from one for all or a map of some."""
    return panel.vector(scale, 1) if isinstance(scale, Mapping) else panel.vector({}, scale)
