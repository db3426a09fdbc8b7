"""The settings of model comparisons and validations beyond the schema, and what each step gets of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from netgain.analyses.cohort.settings import keep_columns
from netgain.analyses.cohort.settings_missing import imputation_settings, impute_problems
from netgain.analyses.models.settings_typed import CompareSettings, FitSettings, JudgeSettings
from netgain.analyses.survival.settings import analysis_survival_problems, horizon_words
from netgain.config.load import Config
from netgain.config.sections import by_step
from netgain.core.typed import keys_of
from netgain.errors import InputError, listing, nearest
from netgain.files import is_shipped_simulation
from netgain.labels import for_other_data
from netgain.prediction.terms import is_intercept, require_intercept, split_term
from netgain.regression.formula import Formula, parse_formula
from netgain.sample.codebook import DECLARATIONS, EVERY_COLUMN

_RESERVED = ("all", "none", "row", "sheet_row", "event")
_MARKS = [0.05, 0.10]
_MAX_BAND_CELLS = 20_000_000
_STEP_KEYS = {
    "fit": keys_of(FitSettings),
    "compare": keys_of(CompareSettings),
    "validate": keys_of(JudgeSettings),
    "figures": ["figures", "marks", "curves", "interval", "simulated"],
    "follow_up": ["interval"],
    "follow_up_figures": ["figures", "survival", "marks", "interval", "simulated"],
    "report": [
        *["formulas", "given", "risk_columns", "add", "patient", "outcome", "subgroups", "firth", "survival"],
        *["bootstrap", "stratify", "interval", "curves", "mcid_fraction", "tests_per_case", "other_data"],
        "beside_dca",
    ],
}


def resolve(config: Config) -> Iterator[str]:
    for name, analysis in analyses_of(config, "models").items():
        key = f"models.{name}"
        if problems := list(_source(key, analysis, config)):
            yield from problems
            continue
        formulas = {}
        for model, text in analysis["formulas"].items():
            try:
                formulas[model] = parse_formula(text)
            except InputError as error:
                yield f"{key}.{'add' if analysis['add'] else f'formulas.{model}'}: {error}"
        if len(formulas) == len(analysis["formulas"]):
            _inherit(analysis, config)
            yield from _outcome(key, analysis, formulas, config)
            yield from analysis_survival_problems(key, analysis, formulas.values(), config["cohort"])
            yield from _models(key, analysis, formulas, config)
            yield from _penalty(f"{key}.penalty", analysis["penalty"], formulas)
            yield from _decision(key, analysis)


def step_settings(config: Config) -> dict[str, dict[str, Config]]:
    """For each step, what it uses of each analysis, so that an edit reruns no other step."""
    settled = {}
    for name, analysis in config["models"].items():
        decision = analysis["decision"] or {}
        effects = analysis["effects"]
        refits = {"bootstrap": analysis["bootstrap"], "stratify": analysis["stratify"], "seed": config["seed"]}
        other_data = bool(config["cohort"]) and not _reads_the_export(analysis, config["cohort"])
        words = for_other_data(config["labels"], analysis["outcome"]) if other_data else config["labels"]
        settled[name] = analysis | {
            "seed": config["seed"],
            "figures": config["figures"] | {"horizon": horizon_words(analysis), "labels": words},
            "refits": refits if analysis["survival"] else None,
            "other_data": other_data,
            "beside_dca": bool(analysis["add"] and config["dca"]),
            "columns": {} if analysis["data"] else config["cohort"]["predictors"],
            "given": list(analysis["equations"]),
            "ranges": {variable: effect["range"] for variable, effect in effects.items() if effect["range"]},
            "marks": {variable: effect["mark"] for variable, effect in effects.items()},
            "curves": {key: value for key, value in decision.items() if key != "grid"} or None,
            "stratify": analysis["stratify"] or bool(decision.get("prevalence")),
            "prevalence": decision.get("prevalence"),
            "mark": decision.get("mark", []),
            "grid": decision.get("grid", []),
            "band_resamples": decision.get("bootstrap", 0),
            "harm": decision.get("harm", {}),
            "mcid_fraction": decision.get("mcid_fraction", config["derived"]["dca"]["mcid_fraction"]),
            "tests_per_case": decision.get("tests_per_case"),
        }
    return by_step(settled, _STEP_KEYS)


def analyses_of(config: Config, section: str) -> Config:
    """The section's analyses that are on, each with what it takes from the cohort and with `simulated` settled.

    An analysis is simulated if all its files are simulated ones of the demo's. The checksum decides, so the label
    follows a copy of such a file anywhere, and no other file put in its place.
    """
    config[section] = {name: analysis for name, analysis in config[section].items() if analysis}
    derived = config["derived"]
    cohort = config["cohort"]
    for analysis in config[section].values():
        files = filter(None, [analysis["data"], *analysis.get("validate_on", {}).values()])
        shipped = all(is_shipped_simulation(path, derived["root"]) for path in files)
        # A cohort that is read from a file is shared under the policy, even a simulated one.
        analysis["exact"] = analysis["simulated"] or (shipped and bool(analysis["data"] or derived["synthetic"]))
        analysis["simulated"] |= shipped and bool(analysis["data"] or derived["simulated"])
        analysis["codebook"] = {key: analysis[key] for key in DECLARATIONS}
        if cohort and _reads_the_export(analysis, cohort):
            analysis["patient"] = analysis["patient"] or cohort["patient"]
            analysis["codebook"] = {key: _inherited(analysis, cohort, key) for key in (*DECLARATIONS, "levels")}
    return config[section]


def unknown_names(key: str, names: Iterable[str], known: Collection[str], place: str) -> Iterator[str]:
    for name in dict.fromkeys(names):
        if name not in known:
            yield f"{key} names {name!r}, which is not in {place}.{nearest(name, known) or ' Remove it.'}"


def _reads_the_export(analysis: Config, cohort: Config) -> bool:
    return not analysis["data"] or Path(analysis["data"]).resolve() == Path(cohort["data"]).resolve()


def _inherited(analysis: Config, cohort: Config, key: str) -> Config:
    """The cohort's declarations by column, under the analysis's own."""
    theirs, own = (
        {EVERY_COLUMN: section[key]} if isinstance(section[key], list) else section[key] or {}
        for section in (cohort, analysis)
    )
    # With a file of its own, an analysis names columns by their headers, and on the cohort by the predictors' names.
    header = cohort["predictors"]
    names = header if analysis["data"] else {column: name for name, column in header.items()}
    return {names.get(name, name): cells for name, cells in theirs.items()} | own


def _source(key: str, analysis: Config, config: Config) -> Iterator[str]:
    """Settle where the rows and the models come from. `add` becomes its two formulas."""
    cohort = config["cohort"]
    analysis["risk_columns"] += (analysis["decision"] or {}).get("risk_columns", [])
    if not (analysis["data"] or cohort):
        yield f"{key} needs `data`, the file of its rows, or else a `cohort` section to take them from."
    elif not analysis["data"] and analysis["patient"] != cohort["patient"]:
        yield f"{key}.patient differs from the cohort's, whose rows it uses. Set cohort.patient instead."
    elif (analysis["add"] or not analysis["data"]) and (own := [k for k in DECLARATIONS if analysis[k] is not None]):
        yield f"{key}.{own[0]} cannot change the cohort's rows, which it uses. Set cohort.{own[0]} instead."
    elif analysis["add"] and not (cohort and _reads_the_export(analysis, cohort)):
        yield f"{key}.add extends the cohort's model, but `data` is another file. Write both models under formulas."
    elif analysis["add"] and {"clinical", "with_marker"} & set(analysis["formulas"]):
        yield f"{key}.add makes the models clinical and with_marker. Give those under formulas other names."
    elif analysis["add"]:
        analysis |= {"data": None, "formulas": marker_formulas(config, analysis["add"]) | analysis["formulas"]}
        analysis["firth"] |= bool(config["baseline"]) and config["baseline"]["penalty"] == "firth"
    elif not any(analysis[kind] for kind in ("formulas", "equations", "risk_columns")):
        yield f"{key} has no model. Give it `formulas`, `equations`, `risk_columns` or `add`."


def clinical_terms(config: Config) -> str:
    """The right-hand side of the baseline's formula, or else each of the cohort's predictors as it is."""
    formula = config["baseline"] and config["baseline"]["formula"]
    return (formula or " + ".join(map(_quoted, config["cohort"]["predictors"]))).split("~")[-1].strip()


def marker_formulas(config: Config, added: Sequence[str]) -> dict[str, str]:
    """The clinical model without and with the `added` terms."""
    terms = clinical_terms(config)
    return {"clinical": terms, "with_marker": " + ".join([terms, *added])}


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f"`{name}`"


def _inherit(analysis: Config, config: Config) -> None:
    """The standard for a gain is the study's own. So are the thresholds, on the cohort."""
    dca = config["derived"]["dca"]
    if decision := analysis["decision"]:
        if decision["mark"] is None:
            decision["mark"] = _MARKS if analysis["data"] else dca["thresholds"]
        if decision["mcid_fraction"] is None:
            decision["mcid_fraction"] = dca["mcid_fraction"]
            decision["tests_per_case"] = decision["tests_per_case"] or dca["tests_per_case"]


def _outcome(key: str, analysis: Config, formulas: dict[str, Formula], config: Config) -> Iterator[str]:
    named = {name for name in (analysis["outcome"], *(formula.outcome for formula in formulas.values())) if name}
    if not analysis["data"]:
        analysis["outcome"] = own = config["cohort"]["outcome"]
        for other in sorted(named - {own, "outcome"}):
            yield f"{key} has the outcome {other!r}, but the cohort's is {own!r}. For another outcome, give it `data`."
    elif not named:
        yield f"{key} needs its outcome: as `outcome: death`, or first in each formula, as in `death ~ age + sex`."
    elif len(named) > 1:
        yield f"{key}.formulas have the outcomes {listing(sorted(map(repr, named)))}. Give each its own analysis."
    else:
        analysis["outcome"] = named.pop()


def _models(key: str, analysis: Config, formulas: dict[str, Formula], config: Config) -> Iterator[str]:
    names = [*formulas, *analysis["equations"], *analysis["risk_columns"]]
    for name, count in Counter(names).items():
        if name in _RESERVED:
            yield f"{key} cannot use the name {name!r} for a model, since the tables use it. Choose another."
        elif count > 1:
            yield f"{key} has two models called {name!r}. Give each formula, equation and risk column its own name."
    fitted = [variable for formula in formulas.values() for variable in formula.variables]
    variables = [*fitted, *analysis["risk_columns"]]
    for name, terms in analysis["equations"].items():
        try:
            variables += equation_variables(terms) if isinstance(terms, dict) else []
        except InputError as error:
            yield f"{key}.equations.{name}: {error}"
    if "development" in analysis["validate_on"]:
        yield f"{key}.validate_on cannot use the name 'development', which is that of the main data. Choose another."
    for role in ("outcome", "patient"):
        if analysis[role] in [*variables, *analysis["subgroups"]]:
            yield f"{key} uses {analysis[role]!r}, which is its {role}, in a model or as a subgroup. Leave it out."
    analysis["imputing"] = imputation_settings(analysis, config, on_cohort=not analysis["data"])
    auxiliary = (analysis["imputing"] or {}).get("auxiliary", [])
    is_known = all(isinstance(terms, dict) for terms in analysis["equations"].values())
    yield from impute_problems(key, analysis, variables if is_known else None)
    if not analysis["data"]:
        yield from keep_columns(key, [*variables, *analysis["subgroups"], *auxiliary], config["cohort"])
    compared = [model for pair in analysis["comparisons"] or () for model in pair]
    yield from unknown_names(f"{key}.comparisons", compared, names, "formulas, equations or risk_columns")
    yield from unknown_names(f"{key}.decision.harm", (analysis["decision"] or {}).get("harm", ()), names, "its models")
    if is_known:
        named = [*variables, *analysis["subgroups"], *auxiliary, *(analysis["impute"]["auxiliary"] or ())]
        yield from unknown_names(f"{key}.levels", analysis["levels"], named, "any model")
    yield from _options(key, analysis, fitted)


def equation_variables(terms: Mapping[str, float]) -> list[str]:
    require_intercept(terms)
    return [term.variable for text in terms if not is_intercept(text) for term, _ in split_term(text)]


def _options(key: str, analysis: Config, fitted: Collection[str]) -> Iterator[str]:
    grouped = [variable for group in analysis["anova_groups"].values() for variable in group]
    for part, names in (("effects", analysis["effects"]), ("anova_groups", grouped)):
        yield from unknown_names(f"{key}.{part}", names, fitted, "any formula's terms")
    for group in analysis["anova_groups"]:
        if group in (*fitted, "TOTAL"):
            yield f"{key}.anova_groups cannot use the name {group!r}, which the Wald table has. Choose another."
    for variable, effect in analysis["effects"].items():
        if effect["range"] and effect["range"][0] >= effect["range"][1]:
            yield f"{key}.effects.{variable}.range is {effect['range']}; the lower end comes first."


def _penalty(key: str, penalty: Config | None, formulas: dict[str, Formula]) -> Iterator[str]:
    if not penalty:
        return
    if penalty["models"] is None:
        penalty["models"] = [name for name, formula in formulas.items() if formula.terms]
    yield from unknown_names(f"{key}.models", penalty["models"], formulas, "formulas")
    for name in penalty["models"]:
        if name in formulas and not formulas[name].terms:
            yield f"{key}.models names {name!r}, which has no term to penalise. Remove it."
    if max(penalty["nonlinear"]) < min(penalty["simple"]):
        yield f"{key}.nonlinear has no value at or above one of simple. Add larger ones."


def _decision(name: str, analysis: Config) -> Iterator[str]:
    key = f"{name}.decision"
    if not (decision := analysis["decision"]):
        return
    if decision["show"] and decision["show"][0] >= decision["show"][1]:
        yield f"{key}.show is {decision['show']}; the lower end comes first."
    if (cells := len(decision["grid"]) * decision["bootstrap"]) > _MAX_BAND_CELLS:
        yield f"{key} asks for {cells:,} thresholds times resamples; the limit is {_MAX_BAND_CELLS:,}. Use fewer."
    if decision["prevalence"] and analysis["validate_on"]:
        yield f"{key}.prevalence cannot go with validate_on, whose samples have their own. Give each its own analysis."
