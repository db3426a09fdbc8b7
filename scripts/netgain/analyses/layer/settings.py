"""The layer's settings beyond the schema: its defaults, and what each definition refers to."""

from collections.abc import Iterator, Mapping
from typing import Any

from netgain.analyses.layer.options import (
    TermEntry,
)
from netgain.analyses.layer.plan import effect_source
from netgain.analyses.layer.settings_dependence import dependence_problems
from netgain.analyses.layer.settings_measured import link_analyses, pilot_problems
from netgain.analyses.layer.settings_plans import typed_plans
from netgain.analyses.layer.settings_scenarios import scenario_problems, unknown
from netgain.config.load import Config
from netgain.core.typed import typed

_MAX_THRESHOLDS = 50
_ALLELES = ("snp", "risk_allele", "other_allele")
_KINDS = ("haplotypes", "frequency", "prevalence", "normal", "like")
# What may be said of a term of the evidence section without defining it anew.
_OWN = ("effect", "explained", "correlation", "odds_ratio_with", "column", *_ALLELES)
_BLANK_TERM: dict[str, Any] = {
    **dict.fromkeys(
        ["gene", "haplotypes", "frequency", "prevalence", "effect", "explained", "like", "column", *_ALLELES]
    ),
    **{"normal": False, "correlation": {}, "odds_ratio_with": {}},
}
_BLANK_EFFECTS: dict[str, Any] = {
    **dict.fromkeys(["evidence", "draws", "fixed"]),
    **{"replace": {}, "missing": "error", "adjusted": True},
}
_POWER_INTERVAL = 0.95  # that of an analysis under `models`
_NO_EFFECTS: dict[str, Any] = {"fixed": {}}
_BUILT_IN_SCORES = ("clinical", "marginal", "ceiling", "realised")
_GROUPS = {
    "panel": "panels",
    "effects": "effects",
    "population": "populations",
    "modifier": "modifiers",
    "scores": "scores",
}


def resolve(config: Config) -> Iterator[str]:
    layer = config["layer"]
    problems = [*_complete_thresholds(config), *_complete_terms(config), *_complete_definitions(config)]
    problems += [*_term_problems(config), *_effects_problems(config), *_population_problems(config)]
    problems += [*_modifier_and_score_problems(layer), *_complete_scenarios(layer), *dependence_problems(config)]
    problems += pilot_problems(config)
    if not problems:
        problems += [line for plan in typed_plans(config).values() for line in scenario_problems(plan, config)]
    yield from problems or link_analyses(config)


def _complete_thresholds(config: Config) -> Iterator[str]:
    layer = config["layer"]
    layer["thresholds"] = layer["thresholds"] or config["derived"]["dca"]["thresholds"]
    if len(layer["thresholds"]) > _MAX_THRESHOLDS:
        yield f"layer.thresholds is not set, and dca.thresholds has more than {_MAX_THRESHOLDS}. Choose a few."


def _complete_terms(config: Config) -> Iterator[str]:
    """The evidence section's terms come first. An entry of the same name may redefine one, or set its `effect`."""
    layer = config["layer"]
    pooled = (config["evidence"] or {}).get("terms", {})
    terms = {name: _BLANK_TERM | {"gene": term["block"] or name} for name, term in pooled.items()}
    for name, term in layer["terms"].items():
        kinds = sum(bool(term[kind]) for kind in _KINDS)
        if name in terms and not kinds and not term["gene"]:
            term = terms[name] | {key: term[key] for key in _OWN}
        elif kinds != 1 or bool(term["gene"]) != bool(term["haplotypes"]):
            yield f"layer.terms.{name} needs one of: frequency; prevalence; normal; like; or gene with haplotypes."
        terms[name] = term
    # A name under `correlation` is another marker if there is one, and else a clinical predictor.
    layer["terms"] = {
        name: term | {"partners": [other for other in term["correlation"] if other in terms]}
        for name, term in terms.items()
    }


def _complete_definitions(config: Config) -> Iterator[str]:
    layer = config["layer"]
    if layer["power"]:
        layer["power"]["interval"] = layer["power"]["interval"] or config.get("interval") or _POWER_INTERVAL
    if not layer["terms"]:
        yield "layer.terms has no term. Add one, such as `snp: {frequency: 0.3}`."
    layer["panels"] = layer["panels"] or {"all": list(layer["terms"])}
    if not layer["effects"]:
        name, source = ("primary", {"evidence": "primary"}) if config["evidence"] else ("given", _NO_EFFECTS)
        layer["effects"] = {name: _BLANK_EFFECTS | source}
    for group in ("populations", "scenarios"):
        if not layer[group]:
            yield f"layer.{group} is empty. Add an entry, or remove the key to get the default."


def _term_problems(config: Config) -> Iterator[str]:
    layer = config["layer"]
    pooled = (config["evidence"] or {}).get("terms", {})
    entries = {name: typed(TermEntry, term) for name, term in layer["terms"].items()}
    blocks = {term["block"] or name for name, term in pooled.items()}
    for name, term in layer["terms"].items():
        if term["haplotypes"] and term["gene"] and not layer["haplotypes"] and term["gene"] not in blocks:
            yield (
                f"layer.terms.{name}.gene is {term['gene']!r}, which is no block of the evidence section. "
                "Give its haplotypes' frequencies in the file of layer.haplotypes."
            )
        lender = effect_source(entries, name)
        if lender != name and layer["terms"].get(lender, {}).get("like"):
            yield f"layer.terms.{name}.effect is that of {lender}, which comes from a pilot. Give it one of its own."
        if lender is None:
            yield f"layer.terms.{name}.effect goes round in a circle of terms. Give one of them an effect of its own."
    for name, terms in layer["panels"].items():
        yield from unknown(f"layer.panels.{name}", terms, layer["terms"], "a term")


def _effects_problems(config: Config) -> Iterator[str]:
    layer = config["layer"]
    evidence = config["evidence"]
    terms = [*layer["terms"], *(term["effect"] for term in layer["terms"].values() if isinstance(term["effect"], str))]
    for name, source in layer["effects"].items():
        key = f"layer.effects.{name}"
        if sum(source[kind] is not None for kind in ("evidence", "draws", "fixed")) != 1:
            yield f"{key} needs one of evidence, draws and fixed."
        for part in ("fixed", "replace"):
            yield from unknown(f"{key}.{part}", source[part] or {}, terms, "a term")
        scenarios = {"evidence": filter(None, [source["evidence"]]), "replace": source["replace"].values()}
        for part in filter(source.get, scenarios):
            if evidence:
                yield from unknown(f"{key}.{part}", scenarios[part], evidence["scenarios"], "in evidence.scenarios")
            else:
                yield f"{key}.{part} needs the section `evidence`. Add it, or give the effects as draws or fixed."


def _population_problems(config: Config) -> Iterator[str]:
    for name, population in config["layer"]["populations"].items():
        key = f"layer.populations.{name}"
        subgroup = population["subgroup"] or {}
        twins = population["rows"] == "with_twins"
        modelled = population["profiles"] == "ensemble"
        if population["subgroup"]:
            yield from _subgroup_problems(f"{key}.subgroup", subgroup)
        if population["table"]:
            if twins or modelled or population["model"] != "baseline" or subgroup.get("flag"):
                yield f"{key}.table holds its own profiles and logits. Remove model, rows, profiles and subgroup.flag."
            continue
        if not (config["cohort"] and config["baseline"]):
            yield f"{key} needs the sections `cohort` and `baseline`. Add them, or give it a `table` of profiles."
            continue
        if population["model"] == "published" and not config["baseline"]["published"]:
            yield f"{key}.model is published, but baseline.published is not set. Give the file of its coefficients."
        if modelled and not config["copula"]:
            yield f"{key}.profiles is ensemble, which needs the section `copula`. Add it."
        if modelled and (twins or subgroup.get("flag")):
            yield f"{key}.profiles is ensemble, which has no rows. Remove rows and subgroup.flag."
        flags = [*config["cohort"]["flags"], *config["cohort"]["predictors"]]
        yield from unknown(f"{key}.subgroup.flag", filter(None, [subgroup.get("flag")]), flags, "in cohort.flags")


def _subgroup_problems(key: str, subgroup: Mapping[str, Any]) -> Iterator[str]:
    margins = [part for part in ("cases", "non_cases") if subgroup[part]]
    if len(margins) != (0 if subgroup["flag"] else 2) or (margins and subgroup["smooth"]):
        yield f"{key} needs either flag (perhaps with smooth), or both cases and non_cases."
    for part in margins:
        if subgroup[part][0] > subgroup[part][1]:
            yield f"{key}.{part} is {subgroup[part]}; give those in the subgroup first, and then all of them."


def _modifier_and_score_problems(layer: Mapping[str, Any]) -> Iterator[str]:
    for name, modifier in layer["modifiers"].items():
        given = [part for part in ("ratio", "inside", "outside") if modifier[part] is not None]
        if given not in (["ratio"], ["inside", "outside"]):
            yield f"layer.modifiers.{name} needs either ratio, or both inside and outside."
        if name == "none":
            yield "layer.modifiers cannot use the name none, which means no modifier. Rename it."
    for name, score in layer["scores"].items():
        key = f"layer.scores.{name}"
        if name in _BUILT_IN_SCORES:
            yield f"{key} has the name of a built-in score. Rename it."
        yield from unknown(f"{key}.modifier", [score["modifier"]], ["none", *layer["modifiers"]], "in layer.modifiers")
        lent = [weight for weight in (score["weights"] or {}).values() if isinstance(weight, str)]
        lenders = [term for term, own in layer["terms"].items() if not own["like"]]
        yield from unknown(f"{key}.weights", lent, lenders, "a term with an effect under layer.effects")


def _complete_scenarios(layer: Mapping[str, Any]) -> Iterator[str]:
    for name, scenario in layer["scenarios"].items():
        key = f"layer.scenarios.{name}"
        if not isinstance(scenario["scale"], list):
            scenario["scale"] = [scenario["scale"]]
        for axis, group in _GROUPS.items():
            if scenario[axis] is None:
                scenario[axis] = list(layer[group])[:1]
            known = [*layer[group], *["none"] * (axis == "modifier"), *_BUILT_IN_SCORES * (axis == "scores")]
            yield from unknown(f"{key}.{axis}", scenario[axis], known, f"in layer.{group}")
