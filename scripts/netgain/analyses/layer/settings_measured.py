"""Where the layer meets measured markers: pilot columns, panels as an analysis's `add`, and what is then compared."""

from collections.abc import Iterator
from dataclasses import asdict

from netgain.analyses.cohort.settings import keep_columns
from netgain.analyses.layer.link import Link
from netgain.analyses.layer.plan import Variant, variants
from netgain.analyses.layer.settings_plans import typed_plans
from netgain.config.load import Config
from netgain.errors import InputError
from netgain.regression.formula import parse_formula


def column_of(name: str, term: Config) -> str:
    """How a formula names the term's measurement."""
    return term["column"] or (term["like"] or {}).get("column") or _quoted(name)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def _variables(text: str) -> list[str]:
    """Empty for what is no formula, which its own check reports."""
    try:
        return parse_formula(text).variables
    except InputError:
        return []


def pilot_problems(config: Config) -> Iterator[str]:
    """Of `like` and `column`. A column of the cohort that a term is like is added to those that are read."""
    layer = config["layer"]
    cohort = config["cohort"]
    for name, term in layer["terms"].items():
        key = f"layer.terms.{name}"
        for part, text in (("column", term["column"]), ("like", term["like"] and term["like"]["column"])):
            if text:
                yield from _column_problems(f"{key}.{part}", text, cohort)
        if not term["like"]:
            continue
        if term["explained"] is not None or term["correlation"] or term["odds_ratio_with"]:
            yield f"{key}.like takes how the marker goes with the predictors from the pilot. Remove what else says so."
        if not cohort or any(population["table"] for population in layer["populations"].values()):
            yield f"{key}.like needs the cohort's predictors. Add a `cohort`, and no population with a `table`."
        elif cohort["survival"]:
            yield f"{key}.like needs a yes/no outcome. Describe the marker, with its odds ratio at the horizon."
        elif not term["like"]["data"]:
            yield from keep_columns(f"{key}.like", _variables(term["like"]["column"]), cohort)


def _column_problems(key: str, text: str, cohort: Config | None) -> Iterator[str]:
    try:
        formula = parse_formula(text)
    except InputError as error:
        yield f"{key}: {error}"
        return
    if len(formula.terms) != 1 or formula.terms[0].kind != "plain" or formula.terms[0].further or formula.outcome:
        yield f"{key} is {text!r}; give one column, or a transform of one such as log(crp)."
    elif cohort and formula.variables[0] in (*cohort["predictors"], cohort["outcome"], cohort["patient"]):
        yield f"{key} names {formula.variables[0]!r}, which the clinical model has already. Name the marker's column."


def link_analyses(config: Config) -> Iterator[str]:
    """Spell out each panel under an analysis's `add`, and leave the `Link`s in `derived.layer`.

    An analysis that names the columns of a panel one by one measures that panel too.
    """
    layer = config["layer"]
    links = config["derived"]["layer"] = {}
    panels = {
        panel: {name: column_of(name, layer["terms"][name]) for name in terms}
        for panel, terms in layer["panels"].items()
    }
    for name, analysis in (config["models"] or {}).items():
        if not (analysis and analysis["add"] and config["cohort"]):
            continue
        key = f"models.{name}"
        named = [panel for panel in analysis["add"] if panel in panels]
        analysis["add"] = [text for item in analysis["add"] for text in panels.get(item, {item: item}).values()]
        added = {variable for text in analysis["add"] for variable in _variables(text)}
        same = [
            panel
            for panel in [*named, *panels]
            if added == {variable for text in panels[panel].values() for variable in _variables(text)}
        ]
        first = next(filter(None, (_first_with(config, panel) for panel in same)), None)
        pooled = analysis["weights"] == "pooled"
        if pooled and not first:
            yield (
                f"{key}.weights is pooled, so its `add` must be one panel of the layer, which some scenario has "
                "for the whole cohort."
            )
        elif first:
            scenario, variant = first
            score = "pooled_score" if pooled else None
            if score:
                yield from keep_columns(key, sorted(added), config["cohort"])
                config["cohort"].setdefault("computed", []).append(score)
                analysis |= {"add": [score], "rows": f"work/layer/scored/{name}.pkl"}
            links[name] = asdict(Link(name, scenario, variant.keys, panels[variant.panel], score, analysis["interval"]))


def _first_with(config: Config, panel: str) -> tuple[str, Variant] | None:
    """The first scenario and variant that simulate `panel` in the whole cohort."""
    for name, plan in typed_plans(config).items():
        for variant in variants(plan):
            population = plan.populations[variant.population]
            if variant.panel == panel and not (population.table or population.subgroup):
                return name, variant
    return None
