"""The meta-analyses' settings beyond the schema."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from netgain.analyses.cohort.settings import keep_columns
from netgain.analyses.meta.names import COUNTS, METRICS, REPORTED
from netgain.analyses.models.settings import clinical_terms, equation_variables, marker_formulas
from netgain.config.load import Config, read_yaml
from netgain.errors import InputError, listing
from netgain.regression.formula import parse_formula

_WISHART = ("mean", "precision", "scale", "df")
_MAX_DRAWS = 2_000_000
_MAX_THRESHOLDS = 10


def resolve(config: Config) -> Iterator[str]:
    config["meta"] = {name: analysis for name, analysis in config["meta"].items() if analysis}
    schema = read_yaml(Path(config["derived"]["root"], "workflow", "schemas", "meta.schema.yaml"))
    defaults = {key: rule["default"] for key, rule in schema["$defs"]["prior"]["properties"].items()}
    for name, analysis in config["meta"].items():
        key = f"meta.{name}"
        source = analysis["from_cohort"]
        yield from _thresholds(analysis, config["derived"]["dca"]["thresholds"], key)
        if bool(analysis["data"]) == bool(source):
            yield f"{key} needs either `data` (a table of counts) or `from_cohort`, and not both."
        elif source:
            yield from _from_cohort(config, source, f"{key}.from_cohort")
        if len({column.casefold() for column in analysis["columns"].values()}) < len(COUNTS):
            yield f"{key}.columns names one column for two counts. Give each its own."
        yield from _prior(analysis["prior"], defaults, f"{key}.prior")
        yield from _forest(analysis, key)
        sampler = analysis["sampler"]
        voi = analysis["voi"]
        if (draws := sampler["chains"] * sampler["draws"]) > _MAX_DRAWS:
            yield f"{key}.sampler has {draws:,} draws in all chains; the limit is {_MAX_DRAWS:,}. Use thin instead."
        if voi["centers"] != "all":
            rows = voi["centers"]
            voi["centers"] = [] if rows == "none" else [rows] if isinstance(rows, int) else sorted(rows)


def _thresholds(analysis: dict[str, Any], inherited: list[float], key: str) -> Iterator[str]:
    """A cohort's sites are judged at the decision curves' thresholds, the first leading, unless one is given."""
    analysis["further_thresholds"] = []
    if analysis["threshold"] is not None:
        return
    if not analysis["from_cohort"]:
        yield f"{key}.threshold is missing; add it. It is the risk threshold at which tp and tn were counted."
    elif len(inherited) > _MAX_THRESHOLDS:
        yield (
            f"{key} would fit a meta-analysis for each of the {len(inherited):,} dca.thresholds; the limit is "
            f"{_MAX_THRESHOLDS}. Give it a `threshold` of its own."
        )
    else:
        analysis["threshold"], *analysis["further_thresholds"] = inherited


def _from_cohort(config: Config, source: dict[str, Any], key: str) -> Iterator[str]:
    """Fill `source` with the fields of `FromCohort`."""
    if not config["cohort"]:
        yield f"{key} needs the section cohort. Add it, or give a table of counts as `data`."
    elif len(chosen := [name for name in ("add", "equation", "risk_column") if source[name]]) > 1:
        yield f"{key} has {listing(chosen)}. Keep one, and give the other an analysis of its own."
    elif source["harm"] and not source["add"]:
        yield f"{key}.harm is that of obtaining a marker, but there is no `add`. Remove it."
    else:
        yield from _site_column(config["cohort"], source, f"{key}.by")
        try:
            yield from _judged(config, source, key)
        except InputError as error:
            yield f"{key}.{chosen[0]}: {error}" if chosen else f"baseline.formula: {error}"


def _site_column(cohort: Config, source: dict[str, Any], key: str) -> Iterator[str]:
    """Find `by` among the cohort's columns, and keep it if it is not yet kept."""
    by = source["by"]
    for role in ("outcome", "patient", "admission"):
        if by.casefold() == (cohort[role] or "").casefold():
            yield f"{key} is {by!r}, which is cohort.{role}. Choose a column of sites or periods."
            return
    # Later entries win, and an exact spelling wins over one in another case.
    known = {column: ("predictors", name) for name, column in cohort["predictors"].items()}
    known |= {column: ("kept", column) for column in cohort["keep"] if column not in known}
    known |= {name: ("flags", name) for name in cohort["flags"]}
    known |= {name: ("predictors", name) for name in cohort["predictors"]}
    known |= dict.fromkeys([cohort["date"], "year"] if cohort["date"] else [], ("kept", "year"))
    found = known.get(by) or {name.casefold(): place for name, place in known.items()}.get(by.casefold())
    if not found:
        cohort["keep"][by] = "value"
    frame, column = found or ("kept", by)
    source |= {"frame": frame, "column": column, "coded": frame == "kept" and cohort["keep"].get(column) == "code"}


def _judged(config: Config, source: dict[str, Any], key: str) -> Iterator[str]:
    """Settle which model is judged, and have the cohort's step read its columns."""
    cohort = config["cohort"]
    baseline = config["baseline"] or {"formula": None, "penalty": "none", "use": "refit"}
    source |= {"key": key, "firth": baseline["penalty"] == "firth", "baseline_formula": baseline["formula"]}
    source |= {"formulas": {}, "base": None, "of_baseline": False, "imputing": cohort["imputing"]}
    variables = []
    if source["add"]:
        source |= {"formulas": marker_formulas(config, source["add"]), "base": "clinical", "model": "with_marker"}
        variables = parse_formula(source["formulas"]["with_marker"]).variables
    elif source["risk_column"]:
        source["model"] = source["risk_column"]
        variables = [source["risk_column"]]
    elif source["equation"]:
        source["model"] = "given"
        variables = equation_variables(source["equation"]) if isinstance(source["equation"], dict) else []
    elif baseline["use"] == "refit":
        source |= {"formulas": {"clinical": clinical_terms(config)}, "model": "clinical"}
    else:
        published = baseline["use"] == "published"
        source["model"] = "published" if published else "given"
        source |= {"equation": baseline["published"] if published else baseline["use"], "of_baseline": True}
    for role in ("outcome", "patient"):
        if cohort[role] in variables:
            yield f"{key} uses {cohort[role]!r}, which is cohort.{role}, in a model. Leave it out."
    yield from keep_columns(key, variables, cohort)


def _prior(prior: dict[str, Any], defaults: dict[str, Any], key: str) -> Iterator[str]:
    """Leave only the chosen prior's keys, with the Wishart prior's vector and matrices written out."""
    wishart = prior["type"] == "wishart"
    for name in [name for name in prior if name != "type" and (name in _WISHART) != wishart]:
        if prior.pop(name) != defaults[name]:
            other = "weak" if wishart else "wishart"
            yield f"{key}.{name} is not a setting of the {prior['type']} prior. Remove it, or set type: {other}."
    if not wishart:
        if prior["a_csp"] >= prior["b_csp"]:
            yield f"{key}.a_csp is {prior['a_csp']}; it must be below b_csp, which is {prior['b_csp']}."
        return
    if not isinstance(prior["mean"], list):
        prior["mean"] = [prior["mean"]] * 3
    for name in ("precision", "scale"):
        prior[name] = _matrix(prior[name])
        if not prior[name]:
            yield f"{key}.{name} must be a number above 0, three of them, or a symmetric positive definite 3×3 list."


def _matrix(value: Any) -> list[list[float]] | None:
    """The 3×3 matrix that `value` stands for, if that is positive definite."""
    rows = value if isinstance(value, list) else [value] * 3
    if not any(isinstance(row, list) for row in rows):
        rows = [[entry if i == j else 0 for j in range(3)] for i, entry in enumerate(rows)]
    if not all(isinstance(row, list) for row in rows) or rows != [list(column) for column in zip(*rows, strict=True)]:
        return None
    # Sylvester's criterion: the three leading minors are positive.
    (a, b, c), (_, d, e), (_, _, f) = rows
    determinant = a * (d * f - e * e) - b * (b * f - c * e) + c * (b * e - c * d)
    return rows if a > 0 and a * d > b * b and determinant > 1e-12 * a * d * f else None


def _forest(analysis: dict[str, Any], key: str) -> Iterator[str]:
    if analysis["from_cohort"] and analysis["labels"]:
        yield f"{key}.labels names columns of `data`, which from_cohort replaces. Remove it."
    for metric in METRICS:
        plot = analysis["forest"][metric]
        if plot["xlim"] and plot["xlim"][0] >= plot["xlim"][1]:
            yield f"{key}.forest.{metric}.xlim is {plot['xlim']}; the first limit must be below the second."
        if bool(plot["lower"]) != bool(plot["upper"]):
            yield f"{key}.forest.{metric} needs both `lower` and `upper`, or neither."
        if analysis["from_cohort"] and any(plot[part] for part in REPORTED):
            yield f"{key}.forest.{metric} names columns of `data`, which from_cohort replaces. Remove them."


def fit_settings(analysis: dict[str, Any]) -> dict[str, Any]:
    """An analysis without what only its figures use, so that an edit of those does not rerun the fit."""
    forest = analysis["forest"]
    columns = {metric: {part: forest[metric][part] for part in REPORTED} for metric in METRICS}
    return analysis | {"forest": {key: forest[key] for key in ("center", "interval_fallback")} | columns}


def site_settings(analysis: dict[str, Any], config: Config) -> dict[str, Any]:
    """The fields of `SiteSettings`, and no more, so that an edit of the prior does not refit the sites."""
    dca = config["derived"]["dca"]
    return {
        "from_cohort": analysis["from_cohort"],
        "thresholds": [analysis["threshold"], *analysis["further_thresholds"]],
        "interval": analysis["interval"],
        "mcid": {"fraction": dca["mcid_fraction"], "tests_per_case": dca["tests_per_case"]},
        "seed": config["seed"],
    }


def plot_settings(analysis: dict[str, Any]) -> dict[str, Any]:
    """What the figures use of an analysis."""
    forest = analysis["forest"]
    return {
        "threshold": analysis["threshold"],
        "forest": {key: forest[key] for key in ("center", "mark_imputed")} | {"interval": analysis["interval"]},
        "xlim": {metric: forest[metric]["xlim"] for metric in METRICS},
    }
