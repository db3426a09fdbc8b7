"""Each scenario as the few settings of the resolved config that it uses. The Snakefile reads this: no NumPy."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from netgain.analyses.layer.options import ScenarioPlan
from netgain.analyses.layer.plan import AXES
from netgain.config.load import Config
from netgain.core.typed import typed

Entry = TypeVar("Entry")

_POWER_THRESHOLDS = 3


def plan_scenarios(config: Config) -> dict[str, dict[str, Any]]:
    """For each scenario of a resolved config, all that it depends on, so that no other edit reruns it."""
    return {name: _plan(config, name) for name in config["layer"]["scenarios"]}


def typed_plans(config: Config) -> dict[str, ScenarioPlan]:
    """`plan_scenarios` as the library takes them."""
    return {name: typed(ScenarioPlan, plan) for name, plan in plan_scenarios(config).items()}


def _plan(config: Config, name: str) -> dict[str, Any]:
    layer = config["layer"]
    scenario = layer["scenarios"][name]
    dca = config["derived"]["dca"]
    tables = scenario["tables"]
    scores = _only(layer["scores"], scenario["scores"])
    panels = _only(layer["panels"], scenario["panel"])
    used = [term for panel in panels.values() for term in panel]
    lent = [weight for score in scores.values() for weight in (score["weights"] or {}).values()]
    terms = _only(layer["terms"], [*used, *lent])
    while len(more := _only(layer["terms"], [*terms, *(term["effect"] for term in terms.values())])) > len(terms):
        terms = more
    effects = {
        key: source | {"fixed": source["fixed"] and _only(source["fixed"], _named(terms, lent))}
        for key, source in _only(layer["effects"], scenario["effects"]).items()
    }
    populations = _only(layer["populations"], scenario["population"])
    pooled = any(source["evidence"] or source["replace"] for source in effects.values())
    thresholds = scenario["thresholds"] or layer["thresholds"]
    # The report's headline always gets its power, at the thresholds that it speaks of.
    powered = layer["power"] and ("power" in tables or name == next(iter(layer["scenarios"])))
    return {
        "name": name,
        "grid": {axis: scenario[axis] for axis in AXES},
        "comparators": scenario["comparator"],
        "tables": tables,
        "panels": panels,
        "terms": terms,
        "haplotypes": layer["haplotypes"] if any(terms[term]["gene"] for term in used) else None,
        "effects": effects,
        "populations": populations,
        "modifiers": _only(layer["modifiers"], [*scenario["modifier"], *(s["modifier"] for s in scores.values())]),
        "scores": scores,
        "curve": layer["curve"] if "curve" in tables else [],
        "bands": layer["bands"] if "flows" in tables else [],
        "n_studies": (scenario["n_studies"] or layer["n_studies"]) if {"studies", "interaction"} & set(tables) else 0,
        "thresholds": thresholds,
        "n_draws": scenario["n_draws"] or layer["n_draws"],
        "power": layer["power"] | {"thresholds": thresholds[: None if "power" in tables else _POWER_THRESHOLDS]}
        if powered
        else None,
        **{key: layer[key] for key in ("interval", "test_harm")},
        "evidence_interval": (config["evidence"] or {}).get("interval") if pooled else None,
        "mcid": {"fraction": dca["mcid_fraction"], "tests_per_case": dca["tests_per_case"]},
        "cohort": config["cohort"] if any((term["like"] or {}).get("data") for term in terms.values()) else None,
        "seed": config["seed"],
    }


def _only(definitions: Mapping[str, Entry], names: Iterable[Any]) -> dict[str, Entry]:
    return {name: definitions[name] for name in names if name in definitions}


def _named(terms: Config, lent: Iterable[Any]) -> list[Any]:
    return [*terms, *lent, *(term["effect"] for term in terms.values())]
