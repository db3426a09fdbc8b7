"""The refit in the report."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from netgain.analyses.paper.report_exhibits import with_paper
from netgain.analyses.paper.report_settings import FittedReportSettings
from netgain.analyses.survival.report import with_follow_up
from netgain.errors import listing
from netgain.labels import label
from netgain.release.folders import BLANK_COEFFICIENTS
from netgain.report.missing import how_used
from netgain.report.parts import Listing, Picture, Results, Section, number, percent, relabel
from netgain.report.references import FIRTH, OPTIMISM
from netgain.report.terms import formula_words

_METRICS = {
    "auc": "AUC",
    "calibration_slope": "Calibration slope",
    "mean_risk": "Mean predicted risk",
    "prevalence": "Observed event rate",
    "harrell_c": "Harrell's C",
    "uno_c": "Uno's C",
    "net_benefit": "Observed net benefit",
}


@dataclass(frozen=True)
class BaselineReportSettings(FittedReportSettings):
    """Keys of `baseline`, and the `thresholds` of `dca`."""

    formula: str | None
    published: str | None
    use: str
    penalty: str
    thresholds: Sequence[float]


SETTINGS = BaselineReportSettings


def section(results: Results[BaselineReportSettings]) -> Section:
    settings = results.settings
    coefficients = results.table("coefficients", text=["term"])
    performance = results.table("performance")
    auc, slope = (performance.set_index("metric").loc[name] for name in ("auc", "calibration_slope"))
    cox = "cause" in coefficients
    ratio = {"hazard_ratio": "Hazard ratio"} if cox else {"odds_ratio": "Odds ratio"}
    level = percent(settings.interval)
    resamples = settings.bootstrap
    verdict = f"The refitted model has an AUC of {number(auc['apparent'])}"
    if pd.notna(auc["corrected"]):
        verdict += f", or {number(auc['corrected'])} after correcting for optimism"
    if pd.notna(slope["corrected"]):
        verdict += f". Its corrected calibration slope is {number(slope['corrected'])}, where 1 is ideal"
    if pd.isna(auc["apparent"]):
        verdict = "Too few patients or events stand behind the refitted model to share it"
    cautions = [BLANK_COEFFICIENTS] if results.rounded and coefficients["estimate"].isna().any() else []
    if len(by_wald := coefficients["term"][coefficients["interval_method"] == "wald"]):
        remedy = "fewer terms" if cox or settings.penalty == "firth" else "baseline.penalty: firth, or fewer terms"
        cautions.append(
            f"Some resamples have no finite estimate of {listing(map(label, by_wald.unique()))}, so that interval is "
            f"the Wald interval on the robust error, not the bootstrap's. Consider {remedy}."
        )
    if settings.penalty == "firth":
        cautions.append(
            "For a predictor that separates events from non-events, the robust error and the bootstrap interval "
            "are too narrow; use its model-based error."
        )
    if settings.use != "refit":
        cautions.append("Later sections build on the equation named in baseline.use, not on this refit.")
    if results.synthetic:
        cautions.append("Robust errors and intervals depend on who the patients are, so here they only illustrate.")
    if settings.published:
        performance["published"] = results.table("published_performance")["apparent"]
    performance["threshold"] = performance["threshold"].map(percent)
    headers = {"metric": "Measure", "threshold": "Threshold", "apparent": "Apparent", "optimism": "Optimism"}
    headers |= {
        "corrected": "Corrected",
        **({"published": "Published equation"} if settings.published else {}),
    }
    exhibits: list[Picture | Listing] = [
        results.picture("coefficients", f"Coefficients with {level} intervals.", key=not cox),
        Listing(
            "performance",
            relabel(performance.replace({"metric": _METRICS}), **headers),
            "Performance on the cohort.",
            key=True,
        ),
        Listing(
            "coefficients",
            relabel(
                coefficients,
                **({"cause": "Cause"} if cox else {}),
                term="Term",
                estimate="Estimate",
                se_model="Model SE",
                se_robust="Robust SE",
                lower="Lower",
                upper="Upper",
                **ratio,
                **({"published": "Published"} if settings.published else {}),
            ),
            f"Coefficients on the log {'hazard' if cox else 'odds'} scale, with {level} intervals.",
        ),
        results.picture("calibration", "Apparent calibration, in groups of the refit's risk."),
        Listing(
            "published_counts",
            results.table("published_counts", text=["term"])
            .replace("non_cases", "non-cases")
            .rename(columns=str.capitalize),
            "The paper's counts against the rows before twin removal; the intercept stands for everyone.",
        ),
    ]
    method = (
        "Firth's penalised likelihood (Firth 1993)"
        if settings.penalty == "firth"
        else f"maximum {'partial ' * cox}likelihood"
    )
    named = coefficients["term"].unique()[1:]
    terms = formula_words(settings.formula) if settings.formula else listing(map(label, named), len(named))
    errors = "standard errors clustered by patient" if settings.patient else "robust standard errors"
    methods = f"A {'Cox' if cox else 'logistic'} model ({terms}) was fitted by {method}, with {errors}."
    references = [FIRTH] if settings.penalty == "firth" else []
    if resamples:
        methods += (
            f" {'Patients' if settings.patient else 'Rows'} were resampled {number(resamples)} times and the "
            f"model refitted each time, for {level} "
            "percentile intervals and for optimism (Harrell et al. 1996)."
        )
        references.append(OPTIMISM)
    if "fmi" in coefficients:
        for sentence, work in how_used(fitted=True, resampled=resamples > 0):
            methods += f" {sentence}"
            references += [work] if work else []
    found = Section("Clinical model", f"{verdict}.", exhibits, methods, references, cautions)
    return with_follow_up(with_paper(found, results, settings.thresholds), results)
