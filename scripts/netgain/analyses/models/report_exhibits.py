"""The tables and figures of an analysis in the report."""

import re
from collections.abc import Iterator

import pandas as pd

from netgain import labels
from netgain.analyses.models.report_answers import Findings
from netgain.report.parts import Listing, Picture, number, percent, relabel
from netgain.report.verdicts import added_value_listing, in_thousands, verdict_listing
from netgain.sample.sample import DEVELOPMENT

Exhibits = Iterator[Picture | Listing]
_MEASURES = {
    "auc": "AUC",
    "harrell_c": "Harrell's C",
    "uno_c": "Uno's C",
    "oe_ratio": "Observed / expected",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "cox_slope": "Cox slope",
    "brier": "Brier",
    "scaled_brier": "Scaled Brier",
    "ici": "Mean calibration error",
}
_LIMITS = {"lower": "Lower", "upper": "Upper"}
_GROUP = {"group": "Subgroup"}
_INDICES = {
    "dxy": "Somers' D",
    "r2": "R²",
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "emax": "Largest calibration error",
    "brier": "Brier",
    "d": "Discrimination index D",
    "u": "Unreliability index U",
    "q": "Quality index Q",
    "g": "Gini's mean difference, log odds",
    "gp": "Gini's mean difference, risk",
}


def p_cell(p: pd.Series) -> pd.Series:
    """For a table: a number, unless it is too small to mean anything."""
    return p.astype(object).where(~(p < 1e-4), "< 0.0001")


def exhibits(findings: Findings) -> Exhibits:
    yield from _decisions(findings)
    yield from _performance(findings)
    yield from _updating(findings)
    yield from findings.missing.exhibits()
    if findings.results.settings.formulas:
        yield from _fits(findings)
        yield from _stability(findings)


def _leading(findings: Findings, **columns: str) -> dict[str, str]:
    """The sample is named only where there are several."""
    return ({"sample": "Sample"} if len(findings.samples) > 1 else {}) | columns


def _grouped(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(group=list(map(labels.group, rows["subgroup"], rows["level"])))


def _once(findings: Findings, rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """Without the clinical model's net benefit on the cohort, if the decision curves' own section gives it."""
    if not findings.results.settings.beside_dca:
        return rows
    return rows[(rows[model] != "clinical") | (rows["sample"] != DEVELOPMENT)]


def _decisions(findings: Findings) -> Exhibits:
    results = findings.results
    if not (curves := results.settings.curves):
        return
    level = percent(results.settings.interval)
    corrected = " Fitted models are corrected for optimism." * bool(
        results.settings.formulas and results.settings.bootstrap
    )
    per = f"per 1,000 {findings.unit()}, with {level} limits.{corrected}"
    gains = findings.table("added_value")
    apart = findings.table("subgroup_verdict")
    pair = _leading(findings, base="Base", model="Model")
    if len(gains) or len(apart):
        yield results.picture("added_value", f"Gains in net benefit {per}", key=True)
    if len(gains):
        whole = gains["subgroup"] == "all"
        yield added_value_listing(
            "added_value", gains[whole], f"What each model adds to its base, {per}", pair, key=True
        )
        if not whole.all():
            yield added_value_listing(
                "added_by_group", _grouped(gains[~whole]), f"The same in each subgroup, {per}", pair | _GROUP
            )
    bands = f" Shading is the {level} band with the risks held fixed; with over three models, of the first only."
    yield results.picture("decision", f"Decision curves.{corrected}{bands * bool(curves.bootstrap)}", key=True)
    if len(verdict := _once(findings, findings.table("verdict"), "model")):
        caption = f"Each model against the better of treating everyone and no one, {per}"
        yield verdict_listing("verdict", verdict, caption, _leading(findings, model="Model"), key=not len(gains))
    if len(apart):
        yield verdict_listing(
            "verdict_by_group",
            _grouped(apart),
            f"The same in each subgroup, {per}",
            _leading(findings, model="Model") | _GROUP,
        )
    rows = _once(findings, findings.table("decision", policy="opt_in"), "strategy")
    if len(rows := rows[rows["threshold"].round(9).isin(pd.Series(curves.mark, dtype=float).round(9))]):
        headers = {"threshold": "Threshold", "sensitivity": "Sensitivity", "specificity": "Specificity"}
        headers |= {"net_benefit": "Apparent net benefit", **_LIMITS, "corrected": "Corrected"}
        shown = relabel(
            in_thousands(rows, "net_benefit", "corrected", *_LIMITS),
            **_leading(findings, strategy="Strategy"),
            **headers,
        )
        yield Listing("decision", shown, f"Opt-in net benefit per 1,000. The {level} limits hold the risks fixed.")
    if len(findings.table("decision_difference")):
        caption = f"Each model's gain over its base.{corrected} The {level} band holds the risks fixed."
        yield results.picture("decision_difference", caption)


def _with_limits(estimate: float, corrected: float, lower: float, upper: float) -> str:
    value = number(estimate if pd.isna(corrected) else corrected)
    return value if pd.isna(lower) else f"{value} ({number(lower)} to {number(upper)})"


def _wide(table: pd.DataFrame, keys: dict[str, str]) -> pd.DataFrame:
    """A column for each measure, with its limits in brackets."""
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    columns = [table[name].tolist() for name in ("measure", "estimate", "corrected", "lower", "upper")]
    for names, measure, *values in zip(table[list(keys)].to_numpy(), *columns, strict=True):
        line = lines.setdefault(tuple(names), dict(zip(keys, names, strict=True)))
        line[measure] = _with_limits(*values)
    wide = pd.DataFrame(lines.values())
    measures = {name: header for name, header in {"n": "Rows", "events": "Events", **_MEASURES}.items() if name in wide}
    return relabel(wide, **keys, **measures)


def _performance(findings: Findings) -> Exhibits:
    results = findings.results
    level = percent(results.settings.interval)
    validates = len(findings.samples) > 1 or len(findings.models) > len(results.settings.formulas)
    corrected = " Fitted models are corrected for optimism." * bool(
        results.settings.formulas and results.settings.bootstrap
    )
    table = findings.table("performance")
    whole = table["subgroup"] == "all"
    keys = _leading(findings, model="Model")
    yield Listing(
        "performance",
        _wide(table[whole], keys),
        f"Performance, with {level} intervals.{corrected}",
        key=True,
        turned=True,
    )
    caption = f"Calibration with its {level} band, above the risks of those with the event (up) and without (down)."
    yield results.picture(
        "calibration_curve", caption + " In the main sample it is apparent." * bool(corrected), key=validates
    )
    yield results.picture(
        "performance", f"Discrimination and calibration, with {level} intervals.", key=not whole.all()
    )
    if not whole.all():
        shown = _wide(_grouped(table[~whole]), keys | _GROUP)
        yield Listing("by_group", shown, f"Performance in each subgroup, with {level} intervals.", turned=True)
    if len(differences := findings.table("performance_difference", subgroup="all")):
        shown = _wide(differences, _leading(findings, base="Base", model="Model"))
        yield Listing(
            "differences", shown, f"Each model's measures less its base's, with paired {level} intervals.", turned=True
        )


def _updating(findings: Findings) -> Exhibits:
    keys = _leading(findings, model="Model")
    if len(table := findings.table("updating")):
        headers = {"method": "Method", "intercept": "Intercept", "slope": "Slope", "chi2": "χ²", "df": "df", "p": "p"}
        shown = relabel(table.assign(p=p_cell(table["p"])), **keys, **headers, chosen="Chosen")
        yield Listing(
            "updating", shown, "The closed test of each way to update. updated_equation.csv has the chosen ones."
        )
    if len(table := findings.table("updating_decision")):
        headers = {"method": "Method", "threshold": "Threshold", "before": "Before", "after": "After", "gain": "Gain"}
        shown = relabel(in_thousands(table, "before", "after", "gain", *_LIMITS), **keys, **headers, **_LIMITS)
        yield Listing(
            "updating_gain", shown, "Net benefit per 1,000 before and after updating, corrected for optimism."
        )
    if len(table := findings.table("evpi")):
        headers = {"threshold": "Threshold", "validation": "More validation", "development": "More development"}
        values = in_thousands(table, "validation", "development").round({"validation": 3, "development": 3})
        shown = relabel(values, **keys, **headers)
        yield Listing("evpi", shown, "The most that further data could be expected to add, in net cases per 1,000.")


def _fits(findings: Findings) -> Exhibits:
    results = findings.results
    fit = findings.table("fit")
    comparisons = findings.table("comparisons")
    cox = bool(results.settings.survival)
    scale = "hazard" if cox else "odds"
    model = {"model": "Model", **({"cause": "Cause"} if cox else {})}
    indices = {"lr_chi2": "LR χ²", "aic": "AIC", "r2": "R²", "brier": "Brier", "c": "c"}
    yield Listing("fit", relabel(fit, **model, df="df", **indices), "Each formula's apparent fit, on the same rows.")
    if len(comparisons):
        wald = comparisons["test"].eq("wald").any()
        headers = {"nested": "Nested", "lr_chi2": "Wald χ²" if wald else "LR χ²", "df": "df", "p": "p"}
        headers |= {"aic_difference": "AIC change", "new_information": "New information"}
        shown = relabel(comparisons.assign(p=p_cell(comparisons["p"])), base="Base", **model, **headers)
        yield Listing("comparisons", shown, "What each model adds to the fit. A negative change in AIC favours it.")
    if fit["df"].any():
        event = labels.event(findings.table("samples")["event"].iloc[0])
        level = percent(results.settings.interval)
        band = f"the others at their typical values. Bands ({level}) are those of the first model with the variable."
        yield results.picture("effects_risk", f"The risk of {event} along each variable, with {band}", key=True)
        yield results.picture(
            f"effects_{scale}_ratio", f"The {scale} ratio against each variable's typical value, with {band}"
        )
        anova = findings.table("anova")
        anova["term"] = anova["term"].replace("TOTAL", "all terms")
        headers = {**model, "term": "Term", "part": "Part", "wald_chi2": "Wald χ²", "df": "df", "p": "p"}
        yield Listing(
            "anova",
            relabel(anova.assign(p=p_cell(anova["p"])), **headers),
            "Wald tests of each term, and of its nonlinear part.",
        )
    if len(table := findings.table("proportional_odds")):
        table["term"] = table["term"].replace("TOTAL", "all terms")
        shown = relabel(table.assign(p=p_cell(table["p"])), model="Model", term="Term", chi2="χ²", df="df", p="p")
        yield Listing("proportional_odds", shown, "Tests of whether each term has the same odds ratio at every cut.")
    if len(comparisons):
        yield results.picture("risk_histogram", "Risks under each base (left) and its model (right).")
        yield results.picture("risk_difference", "The change in risk for the middle 80% of rows at each base risk.")
    if len(findings.table("penalty")):
        yield results.picture(
            "penalty", "Fits with shrunken coefficients. They only advise: no other result uses them."
        )
    terms = findings.table("coefficients")
    cuts = terms["term"][terms["term"].astype(str).str.startswith("y>=")]
    if cuts.nunique() == 1:  # a yes/no outcome has one cut, whose name says nothing
        terms = terms.assign(term=terms["term"].replace(cuts.iloc[0], "intercept"))
    terms = terms.assign(term=[re.sub("^y>=(.*)", r"intercept for \1 or higher", term) for term in terms["term"]])
    code = "" if cox and fit["cause"].eq("competing").any() else "; equations.txt has them as code"
    shown = relabel(terms.assign(p=p_cell(terms["p"])), **model, term="Term", estimate="Estimate", se="SE", p="p")
    yield Listing("coefficients", shown, f"Coefficients on the log {scale} scale{code}.")


def _stability(findings: Findings) -> Exhibits:
    results = findings.results
    if not results.settings.bootstrap:
        return
    yield results.picture("calibration", "Calibration smoothed by lowess, before and after correcting for optimism.")
    columns = ("model", "index", "apparent", "optimism", "corrected")
    indices = findings.table("validation")
    indices = indices.assign(index=[_INDICES.get(name, name) for name in indices["index"]])
    shown = relabel(indices, **{name: name.capitalize() for name in columns})
    yield Listing("validation", shown, "Bootstrap validation of the indices of fit.")
    yield results.picture("instability", "How far a risk would move if the model were fitted to other patients.")
    if len(table := findings.table("instability")):
        shown = in_thousands(table).assign(**{name: 100 * table[name] for name in ("mean_change", "switched")})
        headers = {"threshold": "Threshold", "mean_change": "Mean change, % points", "switched": "Change side, %"}
        yield Listing("instability", relabel(shown, model="Model", **headers), "Risks and decisions under the refits.")
