"""The sweeps' settings beyond the schema: variants spelt out, and impossible or oversized scenarios refused."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from netgain.analyses.sweeps.axes import ARCHITECTURE, AXES, SETTINGS, is_exact
from netgain.config.load import Config

_ESTIMATION_AXES = ("sigma", "tag_r", "raf_spread", "linkage_rho", "estimation")

MAX_THRESHOLDS = 20
MAX_ROWS = 250_000
MAX_GENETIC_SD = 15
MAX_ESTIMATED_LOCI = 200
MAX_DRAWS = 5_000_000
# In units of a cell of 20 loci, for one member and one replicate; each is ten minutes to an hour of one core.
MAX_KNOWN_WORK = 5_000_000
MAX_ESTIMATED_WORK = 50_000_000

Axes = Mapping[str, list[Any]]


def _estimates(axes: Axes) -> bool:
    # Each axis departs from known weights at one of its ends, if at all.
    ends = product(*((min(axes[key]), max(axes[key])) for key in _ESTIMATION_AXES))
    return not all(is_exact(dict(zip(_ESTIMATION_AXES, cell, strict=True))) for cell in ends)


def resolve(config: Config) -> Iterator[str]:
    """Also leaves in `derived.sweeps` each scenario's own settings, and the scenarios of each kind."""
    sweeps = config["sweeps"]
    sweeps["thresholds"] = sweeps["thresholds"] or config["derived"]["dca"]["thresholds"]
    if not (config["cohort"] and config["baseline"]):
        yield "sweeps needs a clinical model. Add a `cohort` section, and leave `baseline` on."
        return
    if len(sweeps["thresholds"]) > MAX_THRESHOLDS:
        yield f"sweeps.thresholds is not set, and dca.thresholds has more than {MAX_THRESHOLDS}. Choose a few."
    if sweeps["raf_limits"][0] >= sweeps["raf_limits"][1]:
        yield f"sweeps.raf_limits is {sweeps['raf_limits']}; give the lower limit first."
    if not (sweeps["scenarios"] or sweeps["polygenic"]):
        yield "sweeps has neither `scenarios` nor `polygenic`. Add one, or remove the section."
    for name, study in (sweeps["polygenic"] or {}).get("studies", {}).items():
        if study["cases"] >= study["subjects"]:
            yield f"sweeps.polygenic.studies.{name}.cases must be below its subjects, which count the cases too."

    derived: dict[str, Any] = {"scenarios": {}, "estimated": [], "ensemble": [], "heat_map": [], "frontier": []}
    dca = config["derived"]["dca"]
    derived["mcid"] = {"fraction": dca["mcid_fraction"], "tests_per_case": dca["tests_per_case"]}
    config["derived"]["sweeps"] = derived
    for name, scenario in sweeps["scenarios"].items():
        own = {key: values for key, values in scenario.items() if key != "variants"}
        given = scenario["variants"] or {"base": {}}
        variants = {variant: own | overrides for variant, overrides in given.items()}
        problems = [
            line
            for variant, axes in variants.items()
            for line in _impossible(
                axes, config, _Place(name, variant if scenario["variants"] else None, given[variant])
            )
        ]
        yield from problems or _oversized(name, variants, config)
        if not problems:
            _enter(derived, name, variants, config)


def _enter(derived: dict[str, Any], name: str, variants: Mapping[str, Axes], config: Config) -> None:
    sweeps = config["sweeps"]
    settings = {
        "variants": {variant: {key: axes[key] for key in AXES} for variant, axes in variants.items()},
        "thresholds": sweeps["thresholds"],
        "mcid": derived["mcid"],
    }
    estimates = any(map(_estimates, variants.values()))
    if estimates:
        settings |= {key: sweeps[key] for key in ("replicates", "reliable_share", "raf_limits")}
        settings |= {"seed": config["seed"], "case_fraction": sweeps["discovery"]["case_fraction"]}
    derived["scenarios"][name] = settings
    compares = len(variants) > 1 or any(
        len(axes[key]) > 1 for axes in variants.values() for key in SETTINGS if key != "scheme"
    )
    for kind, applies in {
        "ensemble": any("copula_ensemble" in axes["population"] for axes in variants.values()),
        "estimated": estimates,
        "heat_map": not estimates,
        "frontier": estimates or compares,
    }.items():
        derived[kind] += [name] * applies


class _Place:
    """Names a key where the user wrote it: in the variant, or in the scenario."""

    def __init__(self, scenario: str, variant: str | None, overrides: Axes) -> None:
        self._scenario = f"sweeps.scenarios.{scenario}"
        self._variant = variant
        self._overrides = overrides

    def __call__(self, *keys: str) -> str:
        inherited = all(key not in self._overrides for key in keys)
        return f"{self._scenario}{'' if inherited else f'.variants.{self._variant}'}.{keys[0]}"


def _impossible(axes: Axes, config: Config, place: _Place) -> Iterator[str]:
    if missing := [key for key in ARCHITECTURE if key not in axes]:
        yield from (f"{place(key)} is missing. Add it to the scenario, or to each of its variants." for key in missing)
        return
    top = {key: max(values) for key, values in axes.items()}
    unlinked = {
        "raf_spread": top["raf_spread"] > 0,
        "candidates": top["candidates"] > 1,
        "tag_r": min(axes["tag_r"]) < 1,
    }
    for key, used in unlinked.items():
        if used and top["linkage_rho"] > 0:
            yield f"{place(key, 'linkage_rho')} cannot be combined with linkage_rho above 0. Give each its own variant."
    if top["candidates"] > 1 and min(axes["odds_ratio"]) < 1:
        yield (
            f"{place('candidates', 'odds_ratio')} is above 1 with an odds_ratio below 1, but the screen keeps risk "
            "alleles. Give the other allele's odds ratio and frequency."
        )
    if "published" in axes["equation"] and not config["baseline"]["published"]:
        yield f"{place('equation')} is published, but baseline.published is not set. Give the file of its coefficients."
    if "copula_ensemble" in axes["population"] and not config["copula"]:
        yield f"{place('population')} is copula_ensemble, but the config has no `copula` section. Add one."

    inflation = 1 + (min(top["block_size"], top["n_loci"]) - 1) * top["linkage_rho"]
    variance = 2 * top["n_loci"] * inflation * max(p * (1 - p) for p in axes["raf"])
    if (sd := max(abs(math.log(ratio)) for ratio in axes["odds_ratio"]) * math.sqrt(variance)) > MAX_GENETIC_SD:
        yield (
            f"{place('odds_ratio', 'n_loci')} with {top['n_loci']:,} loci gives the true logit an SD of {sd:.1f}; "
            f"the limit is {MAX_GENETIC_SD}. Use fewer or weaker loci."
        )
    if _estimates(axes):
        if top["n_loci"] > MAX_ESTIMATED_LOCI:
            yield (
                f"{place('n_loci')} reaches {top['n_loci']:,}; with estimated weights the limit is "
                f"{MAX_ESTIMATED_LOCI}. For more loci use sweeps.polygenic."
            )
        elif (draws := top["n_loci"] * top["candidates"] * max(config["sweeps"]["replicates"], 100)) > MAX_DRAWS:
            yield (
                f"{place('candidates', 'n_loci')} times n_loci times sweeps.replicates (counted as at least 100) is "
                f"{draws:,}; the limit is {MAX_DRAWS:,}. Screen fewer loci."
            )


def _oversized(name: str, variants: Mapping[str, Axes], config: Config) -> Iterator[str]:
    sweeps = config["sweeps"]
    cells = 0
    known = 0.0
    estimated = 0.0
    for axes in variants.values():
        count = math.prod(len(axes[key]) for key in AXES)
        members = [1 if kind == "cohort" else config["copula"]["ensemble"]["members"] for kind in axes["population"]]
        runs = count * sum(members) / len(members) * max(1, len(sweeps["thresholds"]) / 4) / len(axes["n_loci"])
        cells += count
        known += runs * sum(max(1, loci / 20) for loci in axes["n_loci"])
        if _estimates(axes):
            each = sum(max(1, (loci / 20) ** 2, loci * max(axes["candidates"]) / 500) for loci in axes["n_loci"])
            estimated += runs * sweeps["replicates"] * each
    longest = max(AXES, key=lambda key: max(len(axes[key]) for axes in variants.values()))
    advice = f"Shorten an axis, such as {longest}, or split the scenario"
    if (rows := cells * len(sweeps["thresholds"])) > MAX_ROWS:
        yield f"sweeps.scenarios.{name} has {rows:,} cells times thresholds; the limit is {MAX_ROWS:,}. {advice}."
    elif (excess := max(known / MAX_KNOWN_WORK, estimated / MAX_ESTIMATED_WORK)) > 1:
        yield (
            f"sweeps.scenarios.{name} is {excess:,.1f} times the work that one scenario may take. {advice}, or lower "
            "sweeps.replicates or the ensemble's members."
        )
