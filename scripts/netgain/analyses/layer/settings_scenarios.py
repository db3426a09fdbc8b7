"""Layer scenarios that cannot be run, or would not fit, refused from the config alone."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping

from netgain.analyses.layer.options import (
    ScenarioPlan,
)
from netgain.analyses.layer.plan import (
    MAX_CLASSES,
    MAX_EFFECT,
    Variant,
    count_classes,
    effect_source,
    terms_wanted,
    variants,
)
from netgain.config.load import Config
from netgain.errors import nearest

MAX_VARIANTS = 2_000
MAX_ATTRIBUTED_TERMS = 8
MAX_VALUES_HELD = 10_000_000  # worlds times thresholds, scores and levels, in one variant
MAX_WORK = 500_000_000  # worlds or studies times classes, in one scenario: about 20 minutes for 100 profiles
MAX_ROWS = 500_000


def unknown(key: str, names: Iterable[str], known: Collection[str], what: str) -> Iterator[str]:
    for name in names:
        if name not in known:
            yield f"{key} names {name!r}, which is not {what}.{nearest(name, known)}"


def scenario_problems(plan: ScenarioPlan, config: Config) -> Iterator[str]:
    key = f"layer.scenarios.{plan.name}"
    combinations = math.prod(len(values or [1, 2]) for values in vars(plan.grid).values())
    if combinations > MAX_VARIANTS:
        yield f"{key} has {combinations:,} combinations of its lists; the limit is {MAX_VARIANTS:,}. Shorten them."
        return
    grid = variants(plan)
    yield from _name_problems(key, plan, config)
    yield from _strata_problems(key, plan)
    yield from _scale_problems(key, plan, grid)
    yield from _table_problems(key, plan, grid)
    for name in plan.effects:
        yield from _effect_problems(key, plan, name, any(v.drawn and v.effects == name for v in grid), config)
    yield from _size_problems(key, plan, grid)


def _name_problems(key: str, plan: ScenarioPlan, config: Config) -> Iterator[str]:
    terms = [term for panel in plan.panels.values() for term in panel]
    maps: list[tuple[str, object]] = [(f"{key}.scale", scale) for scale in plan.grid.scale]
    for name, score in plan.scores.items():
        maps += [(f"layer.scores.{name}.weights", score.weights), (f"layer.scores.{name}.scale", score.scale)]
    for place, values in maps:
        if isinstance(values, Mapping):
            yield from unknown(place, values, terms, f"in a panel of the scenario {plan.name}")
    if any(not population.table for population in plan.populations.values()):
        for name, modifier in plan.modifiers.items():
            predictors = config["cohort"]["predictors"]
            yield from unknown(f"layer.modifiers.{name}.by", [modifier.by], predictors, "in cohort.predictors")


def _strata_problems(key: str, plan: ScenarioPlan) -> Iterator[str]:
    for name, population in plan.populations.items():
        for modifier, settings in plan.modifiers.items():
            if settings.by == population.flag:
                yield (
                    f"{key}.population has {name}, in which everyone has {settings.by}, so the modifier {modifier} "
                    "leaves a stratum empty. Give them separate scenarios."
                )


def _scale_problems(key: str, plan: ScenarioPlan, grid: list[Variant]) -> Iterator[str]:
    """Of the effects that the config itself gives."""
    for variant in grid:
        fixed = plan.effects[variant.effects].fixed or {}
        for term in plan.panels[variant.panel]:
            source = effect_source(plan.terms, term)
            if isinstance(source, str):
                source = fixed[source].mu if source in fixed else None
            effect = source or 0
            effect *= variant.scale.get(term, 1) if isinstance(variant.scale, Mapping) else variant.scale
            if abs(effect) > MAX_EFFECT:
                yield f"{key}.scale gives {term} a log odds ratio of {effect:g}; the limit is ±{MAX_EFFECT}. Lower it."
                return


def _table_problems(key: str, plan: ScenarioPlan, grid: list[Variant]) -> Iterator[str]:
    tables = plan.tables
    fixed = [variant for variant in grid if not variant.drawn]
    if "flows" in tables and not fixed:
        yield f"{key}.tables has flows, which needs a fixed truth. Add median or upper to its truth."
    if "interaction" in tables and not any(variant.modifier != "none" for variant in fixed):
        yield f"{key}.tables has interaction, which needs a modifier and the truth median or upper. Set both."
    for name, population in plan.populations.items():
        if plan.n_studies and population.table and not population.admissions:
            yield f"{key}.tables simulates studies, which need a size. Set layer.populations.{name}.admissions."
    for name, terms in plan.panels.items():
        if "attribution" in tables and len(terms) > MAX_ATTRIBUTED_TERMS:
            yield (
                f"{key}.tables has attribution, which is for up to {MAX_ATTRIBUTED_TERMS} terms, and the panel {name} "
                f"has {len(terms)}. Use a smaller panel."
            )


def _effect_problems(key: str, plan: ScenarioPlan, name: str, drawn: bool, config: Config) -> Iterator[str]:
    source = plan.effects[name]
    place = f"layer.effects.{name}"
    for term in dict.fromkeys(effect_source(plan.terms, term) for term in terms_wanted(plan)):
        if not isinstance(term, str):
            continue
        if scenario := source.pooled_in(term):
            evidence = config["evidence"]
            given = term in evidence["scenarios"][scenario]["terms"]
            if (drawn or plan.interval != evidence["interval"]) and not evidence["scenarios"][scenario]["draws"]:
                yield f"{key} needs draws of {place}. Set evidence.scenarios.{scenario}.draws to true."
            if drawn and plan.n_draws > evidence["n_draws"]:
                yield (
                    f"{key}.n_draws is {plan.n_draws:,}, but evidence.n_draws is {evidence['n_draws']:,}. "
                    "Lower the first or raise the second."
                )
        else:
            given = bool(source.draws) or term in (source.fixed or {})
        piloted = term in plan.terms and plan.terms[term].like
        if not (given or piloted) and source.missing != "zero":
            yield f"{key}: {place} has no effect for the term {term!r}. Give it one, or set {place}.missing to zero."


def _size_problems(key: str, plan: ScenarioPlan, grid: list[Variant]) -> Iterator[str]:
    classes = {name: count_classes(plan.terms[term] for term in terms) for name, terms in plan.panels.items()}
    if oversized := [name for name, count in classes.items() if count > MAX_CLASSES]:
        yield (
            f"{key}.panel has {oversized[0]}, whose markers have {classes[oversized[0]]:,} combinations of values; "
            f"the limit is {MAX_CLASSES:,} (nine SNPs). Use fewer terms, or one normal term for their sum."
        )
        return
    thresholds = len({*plan.thresholds, *plan.curve})
    scores = 3 + len(plan.scores)
    held = work = rows = 0
    for variant in grid:
        worlds = plan.n_draws if variant.drawn else 1
        levels = 1 if variant.modifier == "none" else 3
        terms = len(plan.panels[variant.panel])
        values = scores * levels * thresholds
        subsets = 2**terms * ("attribution" in plan.tables)
        held = max(held, worlds * values, max(worlds * subsets, plan.n_studies) * scores * len(plan.thresholds))
        passes = 1 + thresholds / 100 + (1.4**terms if subsets else 0)
        work += round(classes[variant.panel] * (worlds * passes + plan.n_studies * len(plan.thresholds)))
        rows += values * len(plan.comparators)
    for size, limit, what, keys in (
        (held, MAX_VALUES_HELD, "values to hold at once", "n_draws, n_studies, thresholds or scores"),
        (
            work,
            MAX_WORK,
            "marker combinations to evaluate over its worlds",
            "n_draws, n_studies, terms or list entries",
        ),
        (rows, MAX_ROWS, "rows of results", "thresholds or list entries"),
    ):
        if size > limit:
            yield f"{key} has {size:,} {what}; the limit is {limit:,}. Use fewer {keys}."
