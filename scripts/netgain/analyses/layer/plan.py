"""A scenario's grid of variants, and what they need. The Snakefile reads this: no NumPy."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from netgain.analyses.layer.options import (
    EffectsEntry,
    Scale,
    ScenarioPlan,
    TermEntry,
    Terms,
)

AXES = ("panel", "effects", "population", "scheme", "modifier", "scale", "truth")
FIXED_TRUTHS = ("median", "upper")
NORMAL_REACH = 6
MAX_EFFECT = 50
MAX_CLASSES = 20_000
CLINICAL_LOGIT = "logit"

_NORMAL_STEPS = (0.1, 0.25, 0.5)
_ROOMY_CLASSES = (400, 2_500)


@dataclass(frozen=True)
class Variant:
    """One combination of a scenario's lists. The comparators share its calculation."""

    panel: str
    effects: str
    population: str
    scheme: str
    modifier: str
    scale: Scale
    truth: str

    @property
    def drawn(self) -> bool:
        return self.truth not in FIXED_TRUTHS

    @property
    def keys(self) -> dict[str, Any]:
        """The columns that name it in every table."""
        keys = {axis: getattr(self, axis) for axis in AXES}
        if isinstance(self.scale, Mapping):
            keys["scale"] = ";".join(f"{term}={value:g}" for term, value in self.scale.items()) or 1
        return keys


def variants(plan: ScenarioPlan) -> list[Variant]:
    """The product of the scenario's lists, the last changing fastest."""
    grid = plan.grid
    combinations = itertools.product(grid.panel, grid.effects, grid.population, grid.scheme, grid.modifier, grid.scale)
    terms = {name: {term: plan.terms[term] for term in panel} for name, panel in plan.panels.items()}
    return [
        Variant(panel, effects, population, scheme, modifier, scale, truth)
        for panel, effects, population, scheme, modifier, scale in combinations
        for truth in grid.truth or _default_truths(plan.effects[effects], terms[panel])
    ]


def power_variants(plan: ScenarioPlan) -> list[Variant]:
    """All the variants if the scenario lists the table `power`, else the first; and each at its median effects."""
    if not plan.power:
        return []
    chosen: list[Variant] = []
    for variant in variants(plan)[: None if "power" in plan.tables else 1]:
        for own in (variant, replace(variant, truth="median")):
            if own not in chosen:
                chosen.append(own)
    return chosen


def predictors_named(terms: Terms) -> list[str]:
    """The clinical predictors that the markers are said to go with."""
    names = [
        name
        for term in terms.values()
        for name in (*term.correlation, *term.odds_ratio_with)
        if name not in term.partners
    ]
    return list(dict.fromkeys(names))


def _default_truths(source: EffectsEntry, terms: Terms) -> list[str]:
    given = source.fixed or {}
    piloted = any(term.like and term.effect is None and name not in given for name, term in terms.items())
    certain = source.fixed is not None and not source.replace and not any(own.se or own.tau for own in given.values())
    if certain:
        return ["mean"] if piloted else ["median"]  # one pilot says nothing of the spread between populations
    return ["mean", "predictive"]


def terms_wanted(plan: ScenarioPlan) -> list[str]:
    """The terms whose effects a scenario needs: its panels', and those that lend a score their median."""
    lent = [w for score in plan.scores.values() for w in (score.weights or {}).values() if isinstance(w, str)]
    return list(dict.fromkeys([*(term for panel in plan.panels.values() for term in panel), *lent]))


def effect_source(terms: Terms, term: str) -> str | float | None:
    """The term whose effect `term` takes, or its constant effect; None if the references go round in a circle."""
    for _ in range(len(terms) + 1):
        effect = terms[term].effect if term in terms else None
        if effect is None or effect == term:
            return term
        if not isinstance(effect, str):
            return effect
        term = effect
    return None


def inputs_needed(plan: ScenarioPlan) -> set[str]:
    """Which of `cohort`, `ensemble` and `evidence` the scenario reads."""
    populations = plan.populations.values()
    terms = [plan.terms[term] for panel in plan.panels.values() for term in panel]
    needs = {
        "cohort": any(not population.table for population in populations),
        "ensemble": any(population.profiles == "ensemble" for population in populations),
        "evidence": plan.evidence_interval is not None
        or any(term.gene and not (term.haplotypes and plan.haplotypes) for term in terms),
    }
    return {name for name, needed in needs.items() if needed}


def normal_step(terms: Iterable[TermEntry]) -> float:
    """Spacing in SD of the nodes for a panel's normal markers.

    The error in gain falls as its fourth power, from under 0.5% of the gain at the widest.
    """
    terms = list(terms)
    roomy = (step for step, room in zip(_NORMAL_STEPS, _ROOMY_CLASSES, strict=False) if _classes(terms, step) <= room)
    return next(roomy, _NORMAL_STEPS[-1])


def count_classes(terms: Iterable[TermEntry]) -> int:
    """The most combinations of marker values that a panel can have."""
    terms = list(terms)
    return _classes(terms, normal_step(terms))


def _classes(terms: list[TermEntry], step: float) -> int:
    genes = defaultdict(list)
    sizes = []
    for term in terms:
        if term.gene:
            genes[term.gene].append(term.haplotypes)
        else:
            sizes.append(2 * round(NORMAL_REACH / step) + 1 if term.normal else 2 if term.prevalence else 3)
    for sets in genes.values():
        own = [haplotypes for haplotypes in sets if haplotypes]
        patterns = {tuple(name in haplotypes for haplotypes in own) for name in {None}.union(*own)}
        # The evidence section's classes are disjoint, so k of them sort the haplotypes into k + 1 kinds.
        kinds = len(patterns) * (len(sets) - len(own) + 1)
        sizes.append(min(kinds * (kinds + 1) // 2, 3 ** len(sets)))
    return math.prod(sizes)


def figures_of(plans: Mapping[str, ScenarioPlan]) -> dict[str, str]:
    """The figures that these scenarios can fill, each with the first scenario that does."""
    suits = {
        "gain": lambda plan: True,
        "cases": lambda plan: True,
        "power": lambda plan: bool(plan.power),
        "curve": lambda plan: "curve" in plan.tables,
        "attribution": lambda plan: "attribution" in plan.tables,
        "modifiers": lambda plan: plan.grid.modifier != ["none"],
        "schemes": lambda plan: len(plan.grid.scheme) > 1 and len(plan.grid.scale) > 1,
    }
    found = {figure: [name for name, plan in plans.items() if test(plan)] for figure, test in suits.items()}
    return {figure: names[0] for figure, names in found.items() if names}
