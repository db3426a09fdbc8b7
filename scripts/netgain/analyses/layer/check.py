"""The layer's own files: haplotypes, draws and tables of profiles, and whether each scenario finds its effects."""

from collections.abc import Iterator
from functools import cache

from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import baseline_equations, fit_baseline
from netgain.analyses.cohort.check import prepared_cohort
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.synthesis import synthesise
from netgain.analyses.layer.effects import EvidenceTables, build_effects, read_draws
from netgain.analyses.layer.inputs import ScenarioInputs
from netgain.analyses.layer.options import (
    ScenarioPlan,
)
from netgain.analyses.layer.panels import build_panels, read_haplotypes
from netgain.analyses.layer.plan import inputs_needed, variants
from netgain.analyses.layer.settings_plans import typed_plans
from netgain.analyses.layer.sources import Clinical, read_profiles
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.errors import InputError, Problems
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    layer = config["layer"]
    problems = Problems()
    plans = typed_plans(config)
    if layer["haplotypes"]:
        with problems.noted():
            rows = read_haplotypes(layer["haplotypes"], read)
            yield f"layer.haplotypes: {len(rows):,} haplotypes of {rows['gene'].nunique():,} genes"
    for name, source in layer["effects"].items():
        if source["draws"]:
            with problems.noted():
                draws = read_draws(source["draws"], read)
                yield f"layer.effects.{name}: {len(draws):,} draws of {draws['term'].nunique():,} terms"
    for name, population in layer["populations"].items():
        if population["table"]:
            with problems.noted():
                yield f"layer.populations.{name}: {len(read_profiles(population['table'], [], [], read)):,} profiles"
    pooled = cache(lambda: synthesise(typed(EvidenceSettings, config["evidence"]), read, config["seed"]).for_layer)
    clinical = cache(lambda: _clinical(config, read))
    for plan in plans.values():
        needs = inputs_needed(plan)
        with problems.noted():
            own = clinical() if "cohort" in needs else Clinical(None, {}, None)
            _check_scenario(plan, read, None if "ensemble" in needs else own, pooled() if "evidence" in needs else {})
    problems.raise_any()
    yield f"layer: scenarios {len(plans):,}, variants {sum(len(variants(plan)) for plan in plans.values()):,}"


def _clinical(config: Config, read: Reader) -> Clinical | None:
    """None if the cohort is still to be made, or has faults, which its own check lists."""
    if config["derived"]["synthetic"]:
        return None
    try:
        cohort = prepared_cohort(config, read).cohort
        settings = BaselineSettings(**config["baseline"] | {"bootstrap": 0})
        return Clinical(cohort, baseline_equations(cohort, fit_baseline(cohort, settings, read, seed=0)), None)
    except InputError:
        return None


def _check_scenario(plan: ScenarioPlan, read: Reader, clinical: Clinical | None, evidence: EvidenceTables) -> None:
    """Build its layers; or, without their populations, all that does not depend on those."""
    if clinical is None:
        build_effects(plan, read, evidence)
        if not any(term.like for term in plan.terms.values()):
            build_panels(plan, read, evidence)
        return
    scenario = ScenarioInputs(plan, read, clinical, evidence)
    for variant in scenario.variants:
        scenario.layer(variant)
