"""An analysis of models in the report."""

from collections.abc import Iterator

import pandas as pd

from netgain import labels
from netgain.analyses.models.report_answers import Findings
from netgain.analyses.models.report_exhibits import exhibits
from netgain.analyses.models.report_settings import ModelsReportSettings
from netgain.analyses.paper.instruments import prevalence_shift
from netgain.analyses.paper.report_exhibits import with_paper
from netgain.analyses.survival.report import with_follow_up
from netgain.errors import listing
from netgain.release.folders import BLANK_COEFFICIENTS
from netgain.report.mcid import definition
from netgain.report.missing import AT_RANDOM, how_used
from netgain.report.parts import Results, Section, number, percent
from netgain.report.references import DECISION_CURVES, FIRTH, OPTIMISM
from netgain.report.terms import formula_words
from netgain.sample.sample import DEVELOPMENT

SETTINGS = ModelsReportSettings
HARRELL = "Harrell FE. Regression Modeling Strategies, 2nd edition. Springer, 2015."
_BRANT = "Brant R. Biometrics 1990;46:1171-1178."
_VERGOUWE = "Vergouwe Y et al. Stat Med 2017;36:4529."
_FEW_PER_DF = 15
_OVERFITTED = 0.9
_NOT_PROPORTIONAL = 0.01


def p_text(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {number(p, 2)}"


def test_name(kind: str) -> str:
    return "Wald χ², clustered by patient," if kind == "wald" else "likelihood-ratio χ²"


def fit_cautions(results: Results, fit: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The cautions and the alarms that follow from any fit."""
    warnings = list(results.table("warnings", text=["warning"])["warning"])
    alarms = [warning for warning in warnings if "is separated by" in warning or "under `patient`" in warning]
    cautions = [warning for warning in warnings if warning not in alarms]
    if results.rounded and fit["status"].isna().any():
        cautions.append(BLANK_COEFFICIENTS)
    if len(fit) and fit["n_effective"].iloc[0] < _FEW_PER_DF * fit["df"].max():
        cautions.append(
            f"The effective sample size is {number(round(fit['n_effective'].iloc[0]))}, under {_FEW_PER_DF} for "
            f"each of the largest model's {fit['df'].max()} degrees of freedom: expect overfitting."
        )
    return cautions, alarms


def section(results: Results[ModelsReportSettings]) -> Section:
    findings = Findings(results)
    answers = findings.answers
    cautions, alarms = fit_cautions(results, findings.table("fit"))
    methods, references = zip(*_methods(findings), strict=True)
    sentences = findings.leading_sentences()
    found = Section(
        title=f"{'Model comparison' if len(findings.models) > 1 else 'Model validation'}: {labels.label(results.name)}",
        verdict=" ".join(filter(None, [*sentences, _better_fit(findings), _size(findings)])),
        answers=answers,
        exhibits=list(exhibits(findings)),
        cautions=[*cautions, *findings.table("validation_warnings")["warning"], *_cautions(findings)],
        alarms=alarms,
        methods=" ".join(methods),
        references=list(filter(None, references)),
    )
    curves = results.settings.curves
    found = with_paper(
        found, results, curves.mark if curves else [], prevalence_shift(findings.table("samples"), curves)
    )
    return with_follow_up(found, results)


def _size(findings: Findings) -> str:
    about = findings.about[DEVELOPMENT]
    if pd.isna(about["n"]):
        return ""
    patients = f" of {number(about['patients'])} patients" if about["repeated"] else ""
    events = "" if pd.isna(about["events"]) else f", with {number(about['events'])} events"
    opening = "The main sample has" if len(findings.samples) > 1 else "This rests on"
    return f"{opening} {number(about['n'])} {findings.unit()}{patients}{events}."


def _better_fit(findings: Findings) -> str:
    """A better fit is no reason to test anyone, so this follows the verdict and never leads."""
    comparisons = findings.table("comparisons")
    if comparisons.empty or pd.isna(comparisons["aic_difference"].iloc[0]):
        return ""
    row = comparisons.iloc[0]
    base = labels.model(row["base"])
    model = labels.model(row["model"])
    if row["nested"] and pd.notna(row["p"]):
        finding = "fits better than" if row["p"] < 0.05 else "is not shown to fit better than"
        statistic = (
            "pooled Wald test" if row["test"] == "pooled_wald" else f"{test_name(row['test'])} {number(row['lr_chi2'])}"
        )
        test = f"{statistic} on {row['df']} df, {p_text(row['p'])}"
        return f"{labels.capital(model)} {finding} {base} ({test})."
    if findings.about[DEVELOPMENT]["repeated"]:
        return ""
    aic = row["aic_difference"]
    favoured = "neither by more than 2" if abs(aic) <= 2 else f"{model if aic < 0 else base}, by {number(abs(aic))}"
    return f"Neither model extends the other, so AIC judges their fit: it favours {favoured}."


def _named(models: pd.Series) -> str:
    return listing(map(labels.model, models))


def _cautions(findings: Findings) -> Iterator[str]:
    settings = findings.results.settings
    for sample in findings.samples:
        if dropped := findings.dropped(sample):
            yield (
                f"{dropped} They may differ from the rest."
                if sample == DEVELOPMENT
                else f"In {labels.sample(sample)}: {dropped}"
            )
    if len(findings.missing.summary):
        yield AT_RANDOM
    comparisons = findings.table("comparisons")
    loose = comparisons[~comparisons["nested"].astype(bool) & comparisons["p"].notna()]
    if pairs := [
        f"{labels.model(model)} against {labels.model(base)}" for base, model in loose[["base", "model"]].to_numpy()
    ]:
        yield f"Not nested, so the p-value is approximate and AIC is the better guide: {listing(pairs)}."
    if settings.formulas and findings.about[DEVELOPMENT]["repeated"]:
        yield "Patients repeat. Tests and intervals allow for that; AIC and R² take every row as independent."
    slopes = findings.table("validation", index="slope")
    if len(overfitted := slopes["model"][slopes["corrected"] < _OVERFITTED]):
        yield f"The corrected slope is under {_OVERFITTED} for {_named(overfitted)}: its risks are too extreme."
    totals = findings.table("proportional_odds", term="TOTAL")
    if len(doubtful := totals["model"][totals["p"] < _NOT_PROPORTIONAL]):
        yield (
            f"The odds ratios of {_named(doubtful)} differ between the outcome's cuts (p < {_NOT_PROPORTIONAL}), "
            "so its risks may be off. Look at its calibration, or model the event as yes/no."
        )
    if len(untested := totals["model"][totals["cuts"] < 2]):
        yield f"Proportional odds could not be tested for {_named(untested)}: the fits at single cuts are separated."
    if settings.curves and settings.curves.prevalence:
        yield (
            "Decisions, verdicts, performance and its calibration curve are at the given prevalence. Coefficients, "
            "effects and the indices of fit are the sample's."
        )


def _methods(findings: Findings) -> Iterator[tuple[str, str | None]]:
    """Each sentence of what this run did, with the work that it cites."""
    settings = findings.results.settings
    about = findings.about[DEVELOPMENT]
    formulas = settings.formulas
    drawn = "patients" if settings.patient else "rows"
    level = percent(settings.interval)
    yield f"The main sample had {number(about['n'])} {findings.unit()}.", None
    yield f"Risks are those of {labels.event(about['event'])}.", None
    if formulas:
        ordinal = len(findings.table("proportional_odds")) > 0
        method = "Firth's penalised likelihood (Firth 1993)" if settings.firth else "maximum likelihood"
        kind = "Cox" if settings.survival else "Proportional-odds" if ordinal else "Logistic"
        listed = " ".join(
            f"{labels.capital(labels.model(name))} had {formula_words(text)}." for name, text in formulas.items()
        )
        yield (
            f"{kind} models were fitted by {method}. {listed}",
            (FIRTH if settings.firth else None),
        )
        if " as a spline" in listed:
            yield (
                "Splines were restricted cubic ones, with knots at the usual quantiles unless given (Harrell 2015).",
                HARRELL,
            )
        if ordinal:
            yield "Proportional odds were checked by comparing logistic fits at single cuts (Brant 1990).", _BRANT
        if about["repeated"]:
            yield (
                "Standard errors were clustered by patient, and nested models were compared by Wald tests on them.",
                None,
            )
        elif len(findings.table("comparisons")) and findings.missing.about(DEVELOPMENT) is None:
            yield "Fits were compared by likelihood-ratio tests and AIC (Harrell 2015).", HARRELL
    pooled = bool(formulas) and findings.missing.about(DEVELOPMENT) is not None
    for sentence in findings.missing.how_imputed():
        yield sentence, None
        yield from how_used(fitted=pooled, resampled=settings.bootstrap > 0)
    if pooled:
        yield "Terms and nested models were tested by the pooled Wald test D1.", None
    if formulas and settings.bootstrap:
        yield (
            (
                f"Models were refitted, with knots held fixed, in {settings.bootstrap:,} resamples of {drawn}"
                f"{' within outcome levels' * settings.stratify}. The mean of a refit's score on its resample "
                "less its score on the sample was taken off as optimism (Harrell et al. 1996), and its SD "
                f"gave the {level} intervals."
            ),
            OPTIMISM,
        )
    fixed = len(findings.samples) > 1 or len(findings.models) > len(formulas)
    prevalence = settings.curves and settings.curves.prevalence
    if fixed:
        source = f"resamples of {drawn}" if prevalence or settings.survival else f"the influence of each of the {drawn}"
        yield (
            f"Risks that were not fitted to a sample were taken as fixed in it, with {level} intervals from {source}.",
            None,
        )
    yield "Calibration curves are logistic regressions on a spline of the predicted log odds.", None
    if len(findings.table("updating")):
        yield "The need to update a model was judged by the closed test (Vergouwe et al. 2017).", _VERGOUWE
    if settings.curves:
        moved = f", at a prevalence of {percent(prevalence)}" if prevalence else ""
        yield (
            f"Net benefit counted risks at or above the threshold as flagged (Vickers and Elkin 2006){moved}.",
            DECISION_CURVES,
        )
    if len(findings.table("added_value")):
        yield f"Each gain was compared with {definition(findings.mcid)}.", None
