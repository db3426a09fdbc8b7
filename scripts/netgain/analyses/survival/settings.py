"""The key `survival` beyond the schema: its `Surv(...)` form, and what cannot stand beside it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from netgain.config.load import Config
from netgain.errors import InputError, listing
from netgain.prediction.terms import is_intercept, split_term
from netgain.regression.formula import Formula, parse_formula
from netgain.survival.endpoint import Endpoint

_OWN = ("refit", "published")
_WHY_NOT = {
    "outcome_levels": "List the statuses under its event, competing and censored instead",
    "event_level": "Name the event under its `event` instead",
    "prevalence": "Censoring weights need a cohort, and not a case-control sample. Remove it",
    "penalty": "Cox models are fitted with no penalty. Remove it",
    "firth": "Cox models are fitted with no penalty. Remove it",
    "copula": "It rebuilds a cohort from counts of a yes/no outcome. Remove it",
}


def survival_problems(
    key: str,
    section: Config,
    formulas: Iterable[Formula],
    *,
    variables: Collection[str],
    beside: Mapping[str, object],
) -> Iterator[str]:
    """Complete `section["survival"]` from any `Surv(time, status)`, and yield what is wrong with it.

    Parameters
    ----------
    key
        The place of `section` in the config.
    variables
        The columns that serve as predictors or subgroups.
    beside
        By their full key, the settings that must be off.
    """
    survival = section["survival"]
    place = f"{key}.survival".lstrip(".")
    in_formulas = sorted({formula.time for formula in formulas if formula.time})
    if not survival:
        if in_formulas:
            yield f"Surv(...) needs {place}.horizon: the time, in the unit of {in_formulas[0]!r}, that risks refer to."
        return
    survival.setdefault("key", place)
    given = survival.get("time")
    if len(in_formulas) > 1:
        yield f"{key}.formulas have the times {listing(map(repr, in_formulas))}. Give each its own analysis."
    elif in_formulas and given not in (None, in_formulas[0]):
        yield f"Surv({in_formulas[0]}, ...) contradicts {survival['key']}.time. Keep only one of the two."
    elif not (given or in_formulas):
        yield f"{place}.time is missing. Name the column of follow-up times, or two dates as {{from: a, to: b}}."
    else:
        survival["time"] = given or in_formulas[0]
        endpoint = Endpoint.from_config(survival)
        yield from endpoint.problems(section["outcome"])
        yield from time_as_predictor(survival, variables)
    for name in (name for name, value in beside.items() if value):
        yield f"{name} cannot go with {survival['key']}. {_WHY_NOT[name.split('.')[-1]]}."


def time_as_predictor(survival: Config | None, variables: Iterable[str]) -> Iterator[str]:
    """The time is part of the outcome. Only the first of two dates is known when a risk is predicted."""
    if survival and survival.get("time"):
        time = Endpoint.from_config(survival).time[-1]
        for name in dict.fromkeys(name for name in variables if name.casefold() == time.casefold()):
            yield f"{name!r} is the time of {survival['key']}, so it cannot be a predictor or subgroup. Leave it out."


def cohort_survival_problems(config: Config) -> Iterator[str]:
    """`survival_problems` for the cohort, with the sections that are built on it."""
    cohort = config["cohort"]
    baseline = config["baseline"] or {}
    survival = cohort["survival"]
    formulas = []
    with suppress(InputError):  # the baseline reports a formula's own faults
        formulas = [parse_formula(cohort["formula"] or "1")]
    beside = {"baseline.penalty": baseline.get("penalty") == "firth", "copula": config["copula"]}
    if survival:
        survival["date_format"] = survival["date_format"] or cohort["date_format"]
    if survival and config["derived"]["synthetic"]:
        yield "cohort.survival needs an export of your own: the synthetic cohort has no follow-up times."
    variables = list(cohort["predictors"].values())
    yield from survival_problems("cohort", cohort, formulas, variables=variables, beside=beside)
    given = {"baseline.published": baseline.get("published"), "baseline.use": baseline.get("use", "refit") not in _OWN}
    yield from equation_problems(survival, (key for key, value in given.items() if value))


def analysis_survival_problems(
    key: str, analysis: Config, formulas: Collection[Formula], cohort: Config | None
) -> Iterator[str]:
    """`survival_problems` for an analysis of `models`. One on the cohort takes the cohort's `survival`."""
    if cohort and not analysis["data"]:
        if analysis["survival"] or (not cohort["survival"] and any(formula.time for formula in formulas)):
            yield f"{key} uses the cohort's rows, so its time and horizon belong in cohort.survival. Or give it `data`."
            return
        analysis["survival"] = cohort["survival"]
    variables = [*(name for formula in formulas for name in formula.variables), *analysis["risk_columns"]]
    variables += analysis["impute"]["auxiliary"] or ()
    for terms in (terms for terms in analysis["equations"].values() if isinstance(terms, dict)):
        with suppress(InputError):  # the analysis reports an equation's own faults
            variables += [term.variable for text in terms if not is_intercept(text) for term, _ in split_term(text)]
    beside = {f"{key}.{name}": analysis[name] for name in ("outcome_levels", "penalty", "firth")}
    beside[f"{key}.event_level"] = analysis["event_level"] is not None
    beside[f"{key}.decision.prevalence"] = (analysis["decision"] or {}).get("prevalence")
    yield from survival_problems(key, analysis, formulas, variables=[*variables, *analysis["subgroups"]], beside=beside)
    yield from equation_problems(analysis["survival"], (f"{key}.equations.{name}" for name in analysis["equations"]))
    if analysis["survival"] and "weight" in (*analysis["formulas"], *analysis["equations"], *analysis["risk_columns"]):
        yield f"{key} cannot call a model 'weight', which is the censoring weight in risks.csv. Choose another name."


def equation_problems(survival: Config | None, keys: Iterable[str]) -> Iterator[str]:
    """`keys` are the places of given equations."""
    if survival and survival.get("competing"):
        for key in keys:
            yield (
                f"{key} cannot go with {survival['key']}.competing, since such a risk needs both causes' baseline "
                "hazards. Compute its risks, and name their column under risk_columns in `models`."
            )


def horizon_words(section: Config | None) -> str | None:
    """Such as "720 days"; None for a section that is off or has a plain outcome."""
    return Endpoint.from_config(section["survival"]).horizon_words if section and section.get("survival") else None
